package deploy

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// urlMark ends the line that init keeps up to date. An operator who reaches the router through a load balancer takes it off.
const urlMark = " # tiffin init updates this; delete this comment to keep an address of your own"

var (
	urlLine   = regexp.MustCompile(`(?m)^export TIFFIN_URL=.*` + urlMark + `$`)
	httpsHost = regexp.MustCompile(`TIFFIN_URL=.?https://\[?([\w.:-]+)\]?:\d+`)
)

// writeEnvironment writes operator.env, given the router's settings. The file holds no token, but mints one each time
// that a shell reads it. In a file that exists, a URL with urlMark is brought up to date and all else stays.
func (d *deployment) writeEnvironment(routerKeys table) error {
	dir, err := filepath.Abs(filepath.Join(d.Dir, routerDir))
	if err != nil {
		return err
	}
	path := filepath.Join(d.Dir, environmentFile)
	previous, _ := os.ReadFile(path) // the first run has none
	url, err := d.routerURL(routerKeys, string(previous))
	if err != nil {
		return err
	}
	setURL := "export TIFFIN_URL=" + quoted(url) + urlMark

	hasOurCertificate := routerKeys["https"] != nil && d.authority.namesIn(filepath.Join(dir, "https")) != nil
	hasNewNames := hasOurCertificate && len(d.RouterNames) > 0
	if len(previous) > 0 && !d.report.NewRouter && !hasNewNames {
		return write(path, urlLine.ReplaceAllLiteral(previous, []byte(setURL)))
	}
	text := setURL + "\n"
	if hasOurCertificate {
		text += "export TIFFIN_CA=" + quoted(filepath.Join(dir, "ca.pem")) + "\n"
	}
	config := quoted(filepath.Join(dir, routerFile))
	text += `export TIFFIN_TOKEN="$(tiffin token --config ` + config + ` --role operator --sub "$(id -un)")"` + "\n"
	return write(path, []byte(text))
}

// routerURL is where an operator reaches the router. Over HTTPS, its host must be one that the certificate covers.
func (d *deployment) routerURL(routerKeys table, previousEnvironment string) (string, error) {
	listen, _ := routerKeys["listen"].(string)
	host, port, err := net.SplitHostPort(cmp.Or(listen, usualRouterListen))
	if err != nil {
		return "", fmt.Errorf("%s: listen: %w", filepath.Join(d.Dir, routerDir, routerFile), err)
	}
	if net.ParseIP(host).IsUnspecified() {
		host = ""
	}
	https, servesHTTPS := routerKeys["https"].(table)
	if !servesHTTPS {
		return "http://" + net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
	}

	candidates := append([]string{host}, d.RouterNames...)
	if match := httpsHost.FindStringSubmatch(previousEnvironment); match != nil {
		candidates = append(candidates, match[1])
	}
	certificateFile, _ := https["cert_file"].(string)
	if certificate := d.readRouterCertificate(certificateFile); certificate != nil {
		candidates = slices.DeleteFunc(append(candidates, namesOf(certificate)...), func(name string) bool {
			return strings.HasPrefix(name, "*") || certificate.VerifyHostname(name) != nil
		})
	}
	return "https://" + net.JoinHostPort(cmp.Or(cmp.Or(candidates...), host, "127.0.0.1"), port), nil
}

// readRouterCertificate returns nil if the file cannot be read, as when it is only on the router's host.
func (d *deployment) readRouterCertificate(path string) *x509.Certificate {
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.Dir, routerDir, path)
	}
	text, _ := os.ReadFile(path)
	block, _ := pem.Decode(text)
	if block == nil {
		return nil
	}
	certificate, _ := x509.ParseCertificate(block.Bytes)
	return certificate
}

// quoted quotes a word for a shell.
func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
