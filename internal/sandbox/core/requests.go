package core

import (
	"slices"
)

// A Record records one API call.
type Record struct {
	Method string `json:"method"`
	Path   string `json:"path"`
	Query  string `json:"query,omitempty"`
	// Status is 0 when no reply was sent.
	Status int `json:"status"`
	// Write says that the call asked for a change, whether or not it succeeded.
	Write bool `json:"write"`
	// Batch is the same number for the parts of one batch, and 0 outside any.
	Batch int `json:"batch,omitempty"`
	// Body is for tests alone. It may hold secrets, so it is neither served nor printed.
	Body string `json:"-"`
}

// String gives "METHOD path".
func (r Record) String() string { return r.Method + " " + r.Path }

// Requests gives the calls that were answered since the start or the last
// ClearRequests, in order. Each part of a batch is a call.
func (s *Server) Requests() []Record {
	defer s.Lock()()
	return slices.Clone(s.requests)
}

// Writes gives those of Requests that asked for a change.
func (s *Server) Writes() []Record {
	return slices.DeleteFunc(s.Requests(), func(r Record) bool { return !r.Write })
}

// ClearRequests forgets the calls so far.
func (s *Server) ClearRequests() {
	defer s.Lock()()
	s.requests = nil
}

// OnWrite has callback run after each write has landed and before its client
// hears of it. It may use the Server, and runs concurrently when clients do.
// A nil callback ends this.
func (s *Server) OnWrite(callback func(Record)) {
	defer s.Lock()()
	s.onWrite = callback
}

func (s *Server) record(r *Request, status int, landed bool) {
	entry := Record{r.Method, r.URL.Path, r.URL.RawQuery, status, r.IsWrite(), r.batch, string(r.Body)}
	unlock := s.Lock()
	s.requests = append(s.requests, entry)
	callback := s.onWrite
	unlock()
	if landed && callback != nil {
		callback(entry)
	}
}
