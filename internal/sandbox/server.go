// Package sandbox imitates GCP's REST APIs in memory, on a loopback port, so
// that the real gcloud can be run without an account.
//
// It is written from the APIs' own field docs and from real replies, and knows
// nothing of its clients. One lock guards all state. Handlers and timers run
// with it held; exported methods take it.
package sandbox

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"
)

// Options set the sandbox's pace. With the zero value everything is immediate.
type Options struct {
	// Latency delays each HTTP request. A batch pays it once.
	Latency time.Duration
	// OperationTime is how long a resource stays in its transitional status.
	OperationTime time.Duration
}

// A Server is a running sandbox. Its methods are safe for concurrent use.
type Server struct {
	options Options
	address string
	http    *http.Server
	routes  []route
	loaders []loader

	mu       sync.Mutex
	clock    clock
	store    store
	projects map[string]*project
	faults   []*armedFault
	requests []Request
	batches  int
	onWrite  func(Request)
	lastID   int64

	compute    computeState
	gke        gkeState
	tpu        tpuState
	serviceLag Lag
	accountLag Lag
}

// Start serves an empty sandbox on a free loopback port.
func Start(options Options) (*Server, error) {
	if options.Latency < 0 || options.OperationTime < 0 {
		return nil, errors.New("the sandbox's latency and operation time cannot be negative")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the sandbox: %w", err)
	}
	s := &Server{
		options:  options,
		address:  listener.Addr().String(),
		clock:    newClock(),
		store:    newStore(),
		projects: map[string]*project{},
	}
	for _, install := range apis {
		install(s)
	}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serveHTTP), ReadHeaderTimeout: time.Minute}
	go s.http.Serve(listener) //nolint:errcheck // It ends only when Close is called.
	return s, nil
}

// URL is the sandbox's base URL, with no trailing slash.
func (s *Server) URL() string { return "http://" + s.address }

// Close stops the sandbox and cuts off the requests that are under way.
func (s *Server) Close() error { return s.http.Close() }

// lock takes the lock and brings the state up to the present.
func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	s.clock.catchUp()
	return s.mu.Unlock
}

// newID gives a number as long as GCP's ids, never the same twice.
func (s *Server) newID() int64 {
	s.lastID++
	return 4_000_000_000_000_000_000 + s.lastID
}
