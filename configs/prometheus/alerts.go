// Package prometheus holds the alert rules, so that tiffin init can write them beside a deployment's scrape config.
package prometheus

import _ "embed"

// Alerts is the text of alerts.yml.
//
//go:embed alerts.yml
var Alerts []byte
