package configs

import (
	"strings"
	"time"
)

// Maps says where travel times by road come from.
type Maps struct {
	OSRMURL string   `toml:"osrm_url,omitempty"` // without one, times come from distance alone
	Timeout Duration `toml:"timeout"`            // for one request
}

func (m *Maps) complete(f *file) {
	if m.OSRMURL != "" {
		m.OSRMURL = strings.TrimRight(m.OSRMURL, "/")
		f.checkServiceURL("maps.osrm_url", m.OSRMURL, "http://10.0.0.20:5000")
	}
	f.checkDuration("maps.timeout", m.Timeout, 10*time.Millisecond)
}
