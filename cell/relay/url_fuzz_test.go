package relay

import (
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"tiffin/configs"
	"tiffin/raftfsm/refusal"
)

// Nothing is sent or looked up here: CheckURL only reads the text.
func FuzzCheckURL(f *testing.F) {
	for _, text := range []string{
		"https://example.com/tiffin?key=1", "http://LocalHost.:80", "http://[::ffff:127.0.0.1]/", "http://[::1%25lo]/",
		"https://user:word@example.com", "http://example.com:65536",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := CheckURL(text, configs.Webhooks{}); err != nil {
			if refused, ok := errors.AsType[*refusal.Error](err); !ok || !strings.HasPrefix(refused.Detail, "url: ") {
				t.Errorf("%q is refused with %v", text, err)
			}
			return
		}
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, text, nil)
		if err != nil {
			t.Fatalf("accepted %q, of which no request can be made: %v", text, err)
		}
		address, _ := netip.ParseAddr(request.URL.Hostname())
		if request.URL.User != nil || address.IsValid() && (address.IsPrivate() || !address.IsGlobalUnicast()) {
			t.Errorf("accepted %q", text)
		}
	})
}
