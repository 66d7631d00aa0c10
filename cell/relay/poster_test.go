package relay

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"tiffin/configs"
)

func TestOnlyPublicOrAllowedAddressesPassTheCheck(t *testing.T) {
	config := configs.Webhooks{AllowNetworks: []string{"10.2.0.0/16"}}
	for url, passes := range map[string]bool{
		"https://shop.example/hook?token=1": true,
		"http://10.2.3.4:8080/":             true,
		"http://10.3.3.4/":                  false,
		"http://127.0.0.1/":                 false,
		"http://LocalHost./":                false,
		"http://0.0.0.0/":                   false,
		"http://192.168.1.1/":               false,
		"http://169.254.0.1/":               false,
		"http://[::1]/":                     false,
		"http://[::ffff:127.0.0.1]/":        false,
		"http://[fd00::1]/":                 false,
		"ftp://shop.example/":               false,
		"https://me:pw@shop.example/":       false,
		"https://shop.example:99999/":       false,
		"shop.example":                      false,
	} {
		if err := CheckURL(url, config); (err == nil) != passes {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestANameThatResolvesToAPrivateAddressIsNotDialled(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was reached") }))
	defer server.Close()
	target := strings.Replace(server.URL, "127.0.0.1", "localhost", 1) + "/secret-path"
	_, err := newPoster(configs.DefaultNode().Webhooks).post(t.Context(), target, [][]byte{[]byte("key")}, Message{}, time.Now())
	if err == nil || !strings.Contains(err.Error(), notPublic) || strings.Contains(err.Error(), "secret-path") {
		t.Errorf("got %v", err)
	}
}

func TestAnOverloadedEndpointIsLeftAloneForAWhile(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		status     int
		retryAfter string
		want       time.Duration
	}{
		{429, "", defaultRetryAfter}, {502, "", defaultRetryAfter}, {504, "soon", defaultRetryAfter}, {503, "", 0}, {500, "30", 0},
		{429, "30", 30 * time.Second}, {503, "Tue, 01 Jan 2030 12:02:00 GMT", 2 * time.Minute},
	} {
		response := &http.Response{StatusCode: test.status, Header: http.Header{"Retry-After": {test.retryAfter}}}
		if got := retryAfterOf(response, now); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestRetriesStartWithinASecondAndBackOff(t *testing.T) {
	pauses := newPauses(time.Minute)
	first, last := pauses.NextBackOff(), time.Duration(0)
	for range 20 {
		last = pauses.NextBackOff()
	}
	if first > time.Second || last < 30*time.Second || last > 2*time.Minute {
		t.Errorf("the first pause is %s, and a late one %s", first, last)
	}
}
