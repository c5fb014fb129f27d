package core

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"
)

// When a proxy refuses a connection, gcloud retries for minutes. So the sandbox
// accepts a CONNECT to an API's host, and answers in its place. Nothing is ever passed on.

// ownDomain has the hosts of the APIs that are reached by host. No name under it can resolve.
const ownDomain = ".sandbox.invalid"

func isAPIHost(host string) bool {
	return strings.HasSuffix(host, ".googleapis.com") || strings.HasSuffix(host, ownDomain)
}

// An authority signs certificates for the tunnels. Its key never leaves the process.
type authority struct {
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
}

var throwAwayAuthority = sync.OnceValues(func() (authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return authority{}, err
	}
	own := authority{key, &x509.Certificate{
		Subject: pkix.Name{CommonName: "salmon sandbox"}, KeyUsage: x509.KeyUsageCertSign,
		IsCA: true, BasicConstraintsValid: true,
	}}
	signed, err := own.sign(own.certificate)
	if err == nil {
		own.certificate, err = x509.ParseCertificate(signed)
	}
	return own, err
})

func (a authority) sign(template *x509.Certificate) ([]byte, error) {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	return x509.CreateCertificate(rand.Reader, template, a.certificate, a.key.Public(), a.key)
}

// writeAuthority saves the certificate that a client of the tunnels must trust.
func writeAuthority(file string) error {
	own, err := throwAwayAuthority()
	if err != nil {
		return err
	}
	return os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.certificate.Raw}), 0o600)
}

func certificateFor(host string) (tls.Certificate, error) {
	own, err := throwAwayAuthority()
	if err != nil {
		return tls.Certificate{}, err
	}
	signed, err := own.sign(&x509.Certificate{Subject: pkix.Name{CommonName: "API"}, DNSNames: []string{host}})
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: own.key}, err
}

// answerTunnel hands a CONNECT's connection back to the sandbox's own server, under TLS.
func (s *Server) answerTunnel(w http.ResponseWriter, host string) {
	certificate, err := certificateFor(host)
	if err != nil {
		replyWith(nil, err).write(w)
		return
	}
	connection, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		replyWith(nil, err).write(w)
		return
	}
	_, _ = io.WriteString(connection, "HTTP/1.1 200 OK\r\n\r\n") // A client that has gone fails the handshake.
	only := &oneConnection{tls.Server(connection, &tls.Config{Certificates: []tls.Certificate{certificate}}), false}
	if errors.Is(s.http.Serve(only), http.ErrServerClosed) {
		connection.Close()
	}
}

// oneConnection is a listener that has a single connection to give.
type oneConnection struct {
	connection net.Conn
	given      bool
}

func (l *oneConnection) Accept() (net.Conn, error) {
	if l.given {
		return nil, net.ErrClosed
	}
	l.given = true
	return l.connection, nil
}

func (l *oneConnection) Close() error   { return nil }
func (l *oneConnection) Addr() net.Addr { return l.connection.LocalAddr() }
