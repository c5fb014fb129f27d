package command

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
)

// A prober answers the queries of ready keys, on nodes of any kind.
type prober struct{}

func (prober) Run(context.Context, engine.Batch) error { return errors.New("a probe writes nothing") }

func (prober) Read(ctx context.Context, q engine.Query) engine.Listing {
	var err error
	switch target := strings.TrimSpace(q.Argv[len(q.Argv)-1]); {
	case q.Index == decl.CommandProbe:
		err = probeCommand(ctx, q)
	case os.Getenv("SALMON_SANDBOX") != "" && !isLoopback(q.Index, target):
		// The sandbox's addresses are made up, and may belong to somebody else.
		return engine.Listing{Items: map[string]string{"": "in the sandbox its probe is not sent, and passes"}}
	case q.Index == decl.TCPProbe:
		err = probeTCP(ctx, target)
	default:
		err = probeHTTP(ctx, target)
	}
	return engine.Listing{Err: err}
}

func probeCommand(ctx context.Context, q engine.Query) error {
	result, err := run(ctx, q.Argv, nil, q.Dir)
	if err != nil || result.Exit == 0 {
		return err
	}
	return errors.New(withStderr(q.Argv[0]+" "+ending(result), tail(result.Stderr, nil, q.Hidden)))
}

func probeTCP(ctx context.Context, address string) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%s takes no connection: %w", address, rootCause(err))
	}
	return connection.Close()
}

// probeClient follows no redirect, so it contacts only the host that is named.
var probeClient = &http.Client{
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func probeHTTP(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return fmt.Errorf("its probe is no URL: %w", rootCause(err))
	}
	reply, err := probeClient.Do(request)
	if err != nil {
		return fmt.Errorf("%s does not answer: %w", request.URL.Redacted(), rootCause(err))
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s answers with status %d", request.URL.Redacted(), reply.StatusCode)
	}
	return nil
}

// rootCause leaves out the port from which a connection was tried, which differs each time.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func isLoopback(sort, target string) bool {
	if sort == decl.TCPProbe {
		target = "//" + target
	}
	address, err := url.Parse(target)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(address.Hostname())
	return err == nil && ip.IsLoopback() || address.Hostname() == "localhost"
}
