package sandbox

import (
	"errors"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/time/rate"
)

// Account is what the sandbox's one account may do. The zero value may do everything, at any rate.
type Account struct {
	// NoMulticapture rejects every authorisation that asks for multicapture, and stores that under its key.
	NoMulticapture bool `json:"noMulticapture"`
	// Restricted rejects every write as invalid, and stores that under its key.
	Restricted bool `json:"restricted"`
	// A request beyond either limit gets a 429. 0 means no limit.
	CallsPerSecond         int `json:"callsPerSecond"`
	EndpointCallsPerSecond int `json:"endpointCallsPerSecond"`
}

type account struct {
	Account
	limiters sync.Map // by the route's pattern, and "" for all of them
}

// SetAccount changes the account until the sandbox stops.
func (s *Sandbox) SetAccount(to Account) error {
	if to.CallsPerSecond < 0 || to.EndpointCallsPerSecond < 0 {
		return errors.New("a rate limit must be above 0, or 0 for no limit")
	}
	s.account.Store(&account{Account: to})
	return nil
}

func (s *Sandbox) putAccount(request *http.Request) (reply, error) {
	var to Account
	err := json.UnmarshalRead(request.Body, &to, json.RejectUnknownMembers(true))
	if err == nil {
		err = s.SetAccount(to)
	}
	if err != nil {
		return badRequest("", "", "The account is not valid: "+err.Error()+"."), nil //nolint:nilerr // the reply has the error
	}
	return success(to), nil
}

// rejection stands in for any write to a restricted account.
type rejection struct{}

func (rejection) apply(records) (reply, error) {
	return badRequest("account_invalid", "", "This account is restricted."), nil
}

func (a *account) admits(endpoint string) bool {
	return a.hasRoom(endpoint, a.EndpointCallsPerSecond) && a.hasRoom("", a.CallsPerSecond)
}

func (a *account) hasRoom(name string, perSecond int) bool {
	if perSecond == 0 {
		return true
	}
	limiter, _ := a.limiters.LoadOrStore(name, rate.NewLimiter(rate.Limit(perSecond), perSecond))
	return limiter.(*rate.Limiter).Allow()
}
