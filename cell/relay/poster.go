package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"code.dny.dev/ssrf"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"tiffin/configs"
	"tiffin/raftfsm/refusal"
)

const (
	maxReplyBytes = 64 << 10
	// usualRest is for an endpoint that says it is overloaded, and not for how long.
	usualRest = time.Second

	notPublic = "is not a public address, and the nodes' webhooks.allow_networks does not list it"
)

// poster makes the requests of Standard Webhooks.
type poster struct{ client *http.Client }

func newGuard(config configs.Webhooks) *ssrf.Guardian {
	allowed := config.Allowed()
	return ssrf.New(ssrf.WithAnyPort(), ssrf.WithAllowedV4Prefixes(allowed...), ssrf.WithAllowedV6Prefixes(allowed...))
}

// newPoster checks each address as it is dialled, so that no name can be pointed inwards later. It uses no proxy, which would hide them.
func newPoster(config configs.Webhooks) *poster {
	return &poster{client: &http.Client{
		Timeout:       time.Duration(config.Timeout),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: (&net.Dialer{Control: newGuard(config).Safe, Timeout: time.Duration(config.Timeout)}).DialContext, TLSHandshakeTimeout: time.Duration(config.Timeout),
			MaxIdleConnsPerHost: config.Concurrency, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: maxReplyBytes, DisableCompression: true,
		},
	}}
}

// CheckURL refuses what could never be sent to. It asks no name server.
func CheckURL(text string, config configs.Webhooks) error {
	target, err := url.Parse(text)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" || target.User != nil {
		return refusal.New(refusal.InvalidRequest, "url: must be an http or https URL with no user name, such as https://example.com/tiffin")
	}
	if port, err := strconv.ParseUint(target.Port(), 10, 16); target.Port() != "" && (err != nil || port == 0) {
		return refusal.New(refusal.InvalidRequest, "url: its port must be from 1 to 65535")
	}
	host := strings.TrimSuffix(strings.ToLower(target.Hostname()), ".")
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		host = "127.0.0.1"
	}
	if address, err := netip.ParseAddr(host); err == nil && newGuard(config).SafeAddr(address.Unmap()) != nil {
		return refusal.New(refusal.InvalidRequest, "url: %s %s", target.Hostname(), notPublic)
	}
	return nil
}

type reply struct {
	status int
	rest   time.Duration // for which the endpoint wants no message at all
}

// post fails unless the endpoint answers with 2xx.
func (p *poster) post(ctx context.Context, target string, keys [][]byte, message Message, now time.Time) (reply, error) {
	request, err := signedRequest(ctx, target, keys, message, now)
	if err != nil {
		return reply{}, err
	}
	response, err := p.client.Do(request)
	if err != nil {
		return reply{}, p.explain(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxReplyBytes) // so that the connection can be used again
	answer := reply{status: response.StatusCode, rest: restAskedFor(response, now)}
	switch response.StatusCode / 100 {
	case 2:
		return answer, nil
	case 3:
		return answer, fmt.Errorf("it answered %d, and redirects are not followed", answer.status)
	default:
		return answer, fmt.Errorf("it answered %d", answer.status)
	}
}

// explain leaves out the URL, which may hold a secret, and the addresses of the node and its name server.
func (p *poster) explain(err error) error {
	failure, _ := errors.AsType[*url.Error](err) // as every error of a client is
	_, unnamed := errors.AsType[*net.DNSError](err)
	socket, ofSocket := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, ssrf.ErrProhibitedIP):
		return errors.New("its host " + notPublic)
	case errors.Is(err, context.Canceled):
		return errors.New("its URL was changed meanwhile")
	case unnamed:
		return errors.New("its host's name could not be looked up")
	case failure.Timeout():
		return fmt.Errorf("no answer within %s", p.client.Timeout)
	case ofSocket:
		return socket.Err
	default:
		return failure.Err
	}
}

func signedRequest(ctx context.Context, target string, keys [][]byte, message Message, now time.Time) (*http.Request, error) {
	signatures := make([]string, len(keys))
	for i, key := range keys {
		signer, err := standardwebhooks.NewWebhookRaw(key)
		if err == nil {
			signatures[i], err = signer.Sign(message.ID, now, message.Body)
		}
		if err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(message.Body))
	if err != nil {
		return nil, errors.New("its URL cannot be used")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Tiffin")
	request.Header.Set(standardwebhooks.HeaderWebhookID, message.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}

func restAskedFor(response *http.Response, now time.Time) time.Duration {
	status, retryAfter := response.StatusCode, response.Header.Get("Retry-After")
	if status != http.StatusTooManyRequests && (status < http.StatusBadGateway || status > http.StatusGatewayTimeout) {
		return 0
	}
	if seconds, err := strconv.ParseUint(retryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(retryAfter); err == nil {
		return at.Sub(now)
	} else if status == http.StatusServiceUnavailable {
		return 0
	}
	return usualRest
}
