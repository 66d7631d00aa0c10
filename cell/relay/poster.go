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
	// defaultRetryAfter is for an endpoint that says that it is overloaded, but not for how long.
	defaultRetryAfter = time.Second

	notPublic = "is not a public address, and the nodes' webhooks.allow_networks does not list it"
)

// poster makes the requests of Standard Webhooks.
type poster struct{ client *http.Client }

func newGuard(config configs.Webhooks) *ssrf.Guardian {
	allowed := config.Allowed()
	return ssrf.New(ssrf.WithAnyPort(), ssrf.WithAllowedV4Prefixes(allowed...), ssrf.WithAllowedV6Prefixes(allowed...))
}

// newPoster makes a poster that checks each address as it is dialled, so that a host name cannot be pointed
// at a private address after its URL was accepted. It uses no proxy, which would hide the addresses.
func newPoster(config configs.Webhooks) *poster {
	timeout := time.Duration(config.Timeout)
	dialer := &net.Dialer{Control: newGuard(config).Safe, Timeout: timeout}
	return &poster{client: &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            dialer.DialContext,
			TLSHandshakeTimeout:    timeout,
			MaxIdleConnsPerHost:    config.Concurrency,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: maxReplyBytes,
			DisableCompression:     true,
		},
	}}
}

// CheckURL refuses a URL that a webhook could never be sent to. It does not look up the host's name.
func CheckURL(text string, config configs.Webhooks) error {
	target, err := url.Parse(text)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" || target.User != nil {
		return refusal.New(refusal.InvalidRequest,
			"url: must be an http or https URL with no user name, such as https://example.com/tiffin")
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
	status     int
	retryAfter time.Duration // how long the endpoint wants no message at all
}

// post sends one message. It fails unless the endpoint answers with 2xx.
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
	answer := reply{status: response.StatusCode, retryAfter: retryAfterOf(response, now)}
	switch response.StatusCode / 100 {
	case 2:
		return answer, nil
	case 3:
		return answer, fmt.Errorf("it answered %d, and redirects are not followed", answer.status)
	default:
		return answer, fmt.Errorf("it answered %d", answer.status)
	}
}

// explain turns a client's error into one that the webhook's owner may see. It leaves out
// the URL, which may hold a secret, and the addresses of the node and its name server.
func (p *poster) explain(err error) error {
	failure, _ := errors.AsType[*url.Error](err) // every error of an http.Client is one
	_, isDNSError := errors.AsType[*net.DNSError](err)
	socket, isSocketError := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, ssrf.ErrProhibitedIP):
		return errors.New("its host " + notPublic)
	case errors.Is(err, context.Canceled):
		return errors.New("its URL was changed meanwhile")
	case isDNSError:
		return errors.New("its host's name could not be looked up")
	case failure.Timeout():
		return fmt.Errorf("no answer within %s", p.client.Timeout)
	case isSocketError:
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

// retryAfterOf is how long an overloaded endpoint should be left alone, or 0 if its answer does not ask for that.
func retryAfterOf(response *http.Response, now time.Time) time.Duration {
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
	default:
		return 0
	}
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return at.Sub(now)
	}
	if response.StatusCode == http.StatusServiceUnavailable {
		return 0
	}
	return defaultRetryAfter
}
