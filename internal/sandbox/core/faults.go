package core

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"
)

// A Fault makes some calls go wrong. Each part of a batch is a call of its own.
// The first fault that matches a call applies.
type Fault struct {
	// Match is a regular expression, searched for in "METHOD path?query".
	Match string `json:"match"`
	// Body is a regular expression, searched for in the request's body.
	Body string `json:"body"`
	// Skip lets that many matching calls through first.
	Skip int `json:"skip"`
	// Times ends the fault once it has struck that often. 0 is for ever.
	Times int `json:"times"`
	// Rate strikes only that share of the matching calls, drawn from Seed. 0 is all.
	Rate float64 `json:"rate"`
	Seed uint64  `json:"seed"`

	// Status is the HTTP error to answer with.
	Status int `json:"status"`
	// Error answers with an error that has no status of its own: "in-progress", "rate-quota" or "quota-project".
	Error string `json:"error"`
	// Drop closes the connection without a reply.
	Drop bool `json:"drop"`
	// Hang never replies.
	Hang bool `json:"hang"`
	// After carries the call out before Status, Drop or Hang spoils the reply.
	After bool `json:"after"`
	// Delay holds the call up first.
	Delay Duration `json:"delay"`
	// Operation accepts a write and ends its operation in error, with nothing
	// changed: "stockout", "quota", or an error code such as INTERNAL_ERROR.
	Operation string `json:"operation"`
	// Unreachable names the zones or regions that a list across locations misses.
	Unreachable []string `json:"unreachable"`

	// Message and Reason replace the usual wording of Status or Operation.
	Message string `json:"message"`
	Reason  string `json:"reason"`
}

// A Duration is written in JSON as a string such as "1.5s".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

func (f Fault) spoilsReply() bool { return f.Status != 0 || f.Error != "" || f.Drop || f.Hang }

func (f Fault) validate() error {
	switch {
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return errors.New("a fault's status must be from 400 to 599")
	case f.Error != "" &&
		(!slices.Contains([]string{"in-progress", "rate-quota", "quota-project"}, f.Error) || f.Status != 0):
		return errors.New("a fault's error must be in-progress, rate-quota or quota-project, and takes no status")
	case f.Rate < 0 || f.Rate > 1:
		return errors.New("a fault's rate must be from 0 to 1")
	case f.Skip < 0 || f.Times < 0 || f.Delay < 0:
		return errors.New("a fault's skip, times and delay cannot be negative")
	case f.After && !f.spoilsReply():
		return errors.New("a fault with after also needs status, drop or hang")
	case !f.spoilsReply() && f.Delay == 0 && f.Operation == "" && len(f.Unreachable) == 0:
		return errors.New("a fault needs one of status, error, drop, hang, delay, operation or unreachable")
	}
	return nil
}

type armedFault struct {
	Fault
	line, body   *regexp.Regexp
	random       *rand.Rand
	seen, struck int
}

// AddFault arms a fault.
func (s *Server) AddFault(f Fault) error {
	if err := f.validate(); err != nil {
		return err
	}
	line, err := regexp.Compile(f.Match)
	if err != nil {
		return fmt.Errorf("a fault's match: %w", err)
	}
	body, err := regexp.Compile(f.Body)
	if err != nil {
		return fmt.Errorf("a fault's body: %w", err)
	}
	defer s.Lock()()
	s.faults = append(s.faults, &armedFault{Fault: f, line: line, body: body, random: rand.New(rand.NewPCG(f.Seed, 0))})
	return nil
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() {
	defer s.Lock()()
	s.faults = nil
}

// pickFault returns the fault that applies to a call, or the zero Fault.
func (s *Server) pickFault(r *Request) Fault {
	defer s.Lock()()
	for _, f := range s.faults {
		if f.strikes(r) {
			return f.Fault
		}
	}
	return Fault{}
}

func (f *armedFault) strikes(r *Request) bool {
	line := r.Method + " " + r.URL.Path
	if r.URL.RawQuery != "" {
		line += "?" + r.URL.RawQuery
	}
	if !f.line.MatchString(line) || !f.body.Match(r.Body) || f.Operation != "" && !r.IsWrite() {
		return false
	}
	f.seen++
	if f.seen <= f.Skip || f.Times > 0 && f.struck == f.Times || f.Rate > 0 && f.random.Float64() >= f.Rate {
		return false
	}
	f.struck++
	return true
}
