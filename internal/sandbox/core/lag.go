package core

import (
	"net/http"
	"time"
)

// A Lag is how long a change takes to reach the other APIs. It lasts until
// both the time has passed and that many requests have been refused.
type Lag struct {
	Time     time.Duration
	Requests int
}

// Propagation is a Lag that is under way.
type Propagation struct {
	until    time.Time
	refusals int
}

func (l Lag) Start(now time.Time) Propagation { return Propagation{now.Add(l.Time), l.Requests} }

// Refuses reports whether a request comes too early, and counts it.
func (p *Propagation) Refuses(now time.Time) bool {
	if p.refusals > 0 {
		p.refusals--
		return true
	}
	return now.Before(p.until)
}

// Spread notes that something is new, and so unknown to other APIs for the sandbox's lag. The key is mostly its path.
func (s *Server) Spread(key string) {
	if s.Options.Lag > 0 {
		s.spreading[key] = s.Clock.Now().Add(s.Options.Lag)
	}
}

// IsSpreading reports whether the lag that Spread started for a key is still running.
func (s *Server) IsSpreading(key string) bool { return s.Clock.Now().Before(s.spreading[key]) }

// RequireKnown fails if a project is too new for the API that was called.
func (s *Server) RequireKnown(r *Request, p *Project) error {
	if r.direct || !s.IsSpreading("projects/"+p.ID) {
		return nil
	}
	if word := r.service.UnknownProject; word != nil {
		return word(r, p.ID)
	}
	return NewError(http.StatusForbidden, "PERMISSION_DENIED", "Permission denied on resource project %s.", p.ID).
		WithInfo("CONSUMER_INVALID", map[string]string{"service": r.service.host(), "consumer": "projects/" + p.ID})
}

// CallerDenied is the bare refusal of Resource Manager and Cloud Billing.
func CallerDenied(*Request, string) error {
	return NewError(http.StatusForbidden, "PERMISSION_DENIED", "The caller does not have permission")
}
