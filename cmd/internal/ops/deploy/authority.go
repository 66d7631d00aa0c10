package deploy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"time"
)

const (
	authorityYears   = 20
	certificateYears = 2
)

// authority signs a deployment's certificates.
type authority struct{ tls.Certificate }

// openAuthority loads the certificate authority in dir, and first creates one if there is none.
func openAuthority(dir string) (*authority, error) {
	stem := filepath.Join(dir, "ca")
	if !exists(stem+".pem") && !exists(stem+".key") {
		root := &x509.Certificate{
			Subject:               pkix.Name{CommonName: "Tiffin " + rand.Text()[:8]},
			NotAfter:              time.Now().AddDate(authorityYears, 0, 0),
			IsCA:                  true,
			BasicConstraintsValid: true,
			MaxPathLenZero:        true,
			KeyUsage:              x509.KeyUsageCertSign,
		}
		if err := writePair(stem, root, nil); err != nil {
			return nil, err
		}
	}
	pair, err := tls.LoadX509KeyPair(stem+".pem", stem+".key")
	return &authority{pair}, err
}

// issue writes STEM.pem and STEM.key.
func (a *authority) issue(stem string, names []string, uses ...x509.ExtKeyUsage) error {
	leaf := &x509.Certificate{
		Subject:     pkix.Name{CommonName: names[0]},
		NotAfter:    time.Now().AddDate(certificateYears, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: uses,
	}
	for _, name := range names {
		if ip := net.ParseIP(name); ip != nil {
			leaf.IPAddresses = append(leaf.IPAddresses, ip)
		} else {
			leaf.DNSNames = append(leaf.DNSNames, name)
		}
	}
	return writePair(stem, leaf, a)
}

// writePair writes a new key and its certificate. Without an issuer, the certificate is self-signed.
func writePair(stem string, certificate *x509.Certificate, issuer *authority) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	if issuer == nil {
		issuer = &authority{tls.Certificate{Leaf: certificate, PrivateKey: key}}
	}
	certificate.NotBefore = time.Now().AddDate(0, 0, -1) // for hosts whose clocks are behind
	signed, signErr := x509.CreateCertificate(rand.Reader, certificate, issuer.Leaf, key.Public(), issuer.PrivateKey)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(signErr, keyErr); err != nil {
		return err
	}
	return errors.Join(
		write(stem+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
		write(stem+".pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
	)
}

// namesIn returns the names in the certificate at stem, or nil if this authority did not issue it.
func (a *authority) namesIn(stem string) []string {
	pair, err := tls.LoadX509KeyPair(stem+".pem", stem+".key")
	if err != nil || pair.Leaf.CheckSignatureFrom(a.Leaf) != nil {
		return nil
	}
	return namesOf(pair.Leaf)
}

func namesOf(certificate *x509.Certificate) []string {
	names := slices.Clone(certificate.DNSNames)
	for _, ip := range certificate.IPAddresses {
		names = append(names, ip.String())
	}
	return names
}
