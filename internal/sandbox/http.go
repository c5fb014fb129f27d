package sandbox

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"
)

const maxBody = 256 << 20

func (s *Server) serveHTTP(w http.ResponseWriter, in *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, in.Body, maxBody))
	if err != nil {
		replyWith(nil, badJSON(err)).write(w)
		return
	}
	r := newRequest(in.Context(), in.Method, in.URL, body)
	switch {
	case in.Method == http.MethodConnect || in.URL.IsAbs():
		s.refuse(r, "The sandbox is not a way to "+in.Host+".").write(w)
	case in.URL.Path == "/" || strings.HasPrefix(in.URL.Path, "/computeMetadata"):
		s.refuse(r, "The sandbox has no metadata server.").write(w)
	case strings.HasPrefix(in.URL.Path, "/sandbox/"):
		replyWith(s.control(r)).write(w)
	case in.Method == http.MethodPost && in.URL.Path == "/batch/compute/v1":
		s.serveBatch(w, r, in.Header.Get("Content-Type"))
	default:
		s.call(r).write(w)
	}
}

func (s *Server) refuse(r *request, message string) reply {
	defer s.lock()()
	s.requests = append(s.requests, Request{Method: r.method, Path: r.url.Host + r.url.Path, Status: http.StatusForbidden})
	return replyWith(nil, rpcError(http.StatusForbidden, "PERMISSION_DENIED", "%s", message))
}

// call answers one API call, with the latency and any fault. Delays count from
// the HTTP request's arrival, so those of a batch's parts overlap.
func (s *Server) call(r *request) reply {
	r.fault = s.pickFault(r)
	sleepUntil(r.ctx, r.arrived.Add(s.options.Latency+time.Duration(r.fault.Delay)))

	var answer reply
	if r.ctx.Err() == nil && (r.fault.After || !r.fault.spoilsReply()) {
		answer = s.answer(r)
	}
	landed := r.isWrite() && answer.status == http.StatusOK
	switch {
	case r.fault.Drop || r.fault.Hang:
		answer = reply{}
	case r.fault.Status == http.StatusBadGateway && r.fault.Message == "":
		answer = reply{http.StatusBadGateway, []byte(badGatewayPage)}
	case r.fault.spoilsReply():
		answer = replyWith(nil, r.fault.errorFor(r))
	}
	s.record(r, answer.status, landed)

	if r.fault.Hang {
		<-r.ctx.Done()
	}
	if answer.status == 0 {
		panic(http.ErrAbortHandler) // net/http's way to drop the connection.
	}
	return answer
}

func (s *Server) answer(r *request) reply {
	defer s.lock()()
	return replyWith(s.dispatch(r))
}

func (a reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body) // A client that has gone needs no reply.
}

func sleepUntil(ctx context.Context, due time.Time) {
	select {
	case <-time.After(time.Until(due)):
	case <-ctx.Done():
	}
}
