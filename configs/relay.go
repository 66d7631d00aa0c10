package configs

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Webhooks says where a node may send webhooks, and how many at once.
type Webhooks struct {
	AllowNetworks []string `toml:"allow_networks,omitempty"` // private networks that it may reach, such as "10.2.0.0/16"
	Timeout       Duration `toml:"timeout"`                  // for one attempt
	Concurrency   int      `toml:"concurrency"`              // attempts under way at one of the city's endpoints
}

// Allowed returns AllowNetworks parsed. Loading has already checked them.
func (w Webhooks) Allowed() (networks []netip.Prefix) {
	for _, text := range w.AllowNetworks {
		networks = append(networks, netip.MustParsePrefix(text))
	}
	return networks
}

func (w *Webhooks) complete(f *file) {
	for i, text := range w.AllowNetworks {
		if address, err := netip.ParseAddr(strings.TrimSpace(text)); err == nil {
			text = netip.PrefixFrom(address, address.BitLen()).String()
		}
		w.AllowNetworks[i] = strings.TrimSpace(text)
		if _, err := netip.ParsePrefix(w.AllowNetworks[i]); err != nil {
			f.refuse("webhooks.allow_networks", `%q must be an address or a network, such as "10.2.0.0/16"`, text)
		}
	}
	f.checkDuration("webhooks.timeout", w.Timeout, 10*time.Millisecond)
	if w.Concurrency < 1 || w.Concurrency > 1024 {
		f.refuse("webhooks.concurrency", "must be from 1 to 1024, not %d", w.Concurrency)
	}
}

// The SASL mechanisms.
const (
	SASLPlain    = "plain"
	SASLScram256 = "scram-sha-256"
	SASLScram512 = "scram-sha-512"
)

// Kafka says where a city's events are published. Without brokers they are not.
type Kafka struct {
	Brokers            []string `toml:"brokers,omitempty"`
	Topic              string   `toml:"topic"`
	NotificationsTopic string   `toml:"notifications_topic,omitempty"` // by default, Topic

	TLS bool `toml:"tls,omitempty"` // any of its files implies it
	Certificates

	SASL         string `toml:"sasl,omitempty"`
	Username     string `toml:"username,omitempty"`
	Password     string `toml:"password,omitempty"`
	PasswordFile string `toml:"password_file,omitempty"`
}

var topicName = regexp.MustCompile(`^[\w.-]{1,249}$`)

func (k *Kafka) complete(f *file) {
	if len(k.Brokers) == 0 {
		if k.SASL != "" || k.TLS || k.Certificates != (Certificates{}) {
			f.refuse("kafka.brokers", `missing; give at least one, such as ["10.0.0.30:9092"]`)
		}
		return
	}
	for _, broker := range k.Brokers {
		f.checkDialable("kafka.brokers", broker, `a list of "host:port"`)
	}
	checkTopic := func(key, name string) {
		if !topicName.MatchString(name) {
			f.refuse(key, "%q must be 1 to 249 letters, digits, '-', '_' or '.'", name)
		}
	}
	checkTopic("kafka.topic", k.Topic)
	if k.NotificationsTopic != "" {
		checkTopic("kafka.notifications_topic", k.NotificationsTopic)
	}
	k.Certificates.complete(f, "kafka")
	k.TLS = k.TLS || k.Certificates != (Certificates{})
	k.SASL = strings.ToLower(k.SASL)
	if k.SASL == "" && k.Username == "" && k.Password == "" && k.PasswordFile == "" {
		return
	}
	if !slices.Contains([]string{SASLPlain, SASLScram256, SASLScram512}, k.SASL) {
		f.refuse("kafka.sasl", "must be %q, %q or %q", SASLPlain, SASLScram256, SASLScram512)
	}
	f.require("kafka.username", k.Username, "the name to log in with")
	f.loadSecret("kafka.password", &k.Password, &k.PasswordFile)
}
