package configs

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
)

// Certificates names the PEM files of one side of a TLS connection.
type Certificates struct {
	CAFile   string `toml:"ca_file,omitempty"` // whom to trust; by default, the system's authorities
	CertFile string `toml:"cert_file,omitempty"`
	KeyFile  string `toml:"key_file,omitempty"`
}

// Load reads the files as they are now.
func (c Certificates) Load() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CAFile != "" {
		text, err := readPEM("ca_file", c.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("ca_file: %s holds no PEM certificate", c.CAFile)
		}
	}
	if c.CertFile != "" || c.KeyFile != "" {
		certificate, err := readPEM("cert_file", c.CertFile)
		if err != nil {
			return nil, err
		}
		key, err := readPEM("key_file", c.KeyFile)
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("cert_file, key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// readPEM does not show the path, which may be a private key pasted in its place.
func readPEM(key, path string) ([]byte, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot read the file that it names: %w", key, err)
	}
	return text, nil
}

func (c *Certificates) complete(f *file, table string) {
	for _, path := range []*string{&c.CAFile, &c.CertFile, &c.KeyFile} {
		if *path != "" {
			*path = f.resolve(*path)
		}
	}
	if (c.CertFile == "") != (c.KeyFile == "") {
		f.refuse(table+".cert_file", "goes together with key_file; give both")
	} else if _, err := c.Load(); err != nil {
		f.problems = append(f.problems, fmt.Errorf("%s: %s.%w", f.path, table, err))
	}
}

// checkOwn checks this process's certificate in the way that its peers will.
func (c Certificates) checkOwn(name string) error {
	config, err := c.Load()
	if err != nil {
		return err
	}
	pair := config.Certificates[0]
	intermediates := x509.NewCertPool()
	for _, encoded := range pair.Certificate[1:] {
		if issuer, err := x509.ParseCertificate(encoded); err == nil {
			intermediates.AddCert(issuer)
		}
	}
	// Identity.Accept wants the exact name, so a wildcard will not do.
	if !slices.Contains(pair.Leaf.DNSNames, name) {
		return fmt.Errorf("it is for %v, not %s", pair.Leaf.DNSNames, name)
	}
	uses := []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	if name != RouterName {
		uses = append(uses, x509.ExtKeyUsageServerAuth)
	}
	// Each use is verified by itself, since Verify passes a certificate that has any one of a list.
	for _, use := range uses {
		options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: intermediates, KeyUsages: []x509.ExtKeyUsage{use}}
		if _, err := pair.Leaf.Verify(options); err != nil {
			return err
		}
	}
	return nil
}
