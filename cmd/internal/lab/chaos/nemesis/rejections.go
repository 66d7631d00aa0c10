package nemesis

import (
	"net/http"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/client"
)

// rejectRequests restricts the provider's account until the episode is healed. Its effect is that a leader reports it.
func (e *episode) rejectRequests() (string, error) {
	began := time.Now()
	e.repeating.Go(func() {
		e.setAccount(sandbox.Account{Restricted: true})
		<-e.active.Done()
		e.setAccount(sandbox.Account{})
	})
	reportsIt := func(node string) bool {
		status, err := e.Status(node)
		return err == nil && status.ProviderErrorAt.After(began)
	}
	return "the sandbox", await("a leader reports the provider's rejection", func() bool {
		return slices.ContainsFunc(e.nodes, reportsIt)
	})
}

func (e *episode) setAccount(to sandbox.Account) {
	provider := client.New(e.Info().Sandbox, "").Within(faultTimeout)
	defer provider.Close()
	if err := provider.Anyone().Do(http.MethodPut, "/sandbox/account", "", to, nil); err != nil {
		e.recordMishap("the sandbox's account could not be changed: %v", err)
	}
}
