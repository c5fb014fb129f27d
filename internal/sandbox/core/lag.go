package core

import (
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
