package sandboxtest

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An exchange is one HTTP request of a read, and its reply. A reply with no status is a dropped connection.
type (
	exchange struct {
		Request request
		Reply   reply
	}
	request struct {
		// TunnelTo is the host of a request that came through the proxy.
		Method, TunnelTo, Target, ContentType, Body string
	}
	reply struct {
		Status            int
		ContentType, Body string
	}
)

func (r request) send(ctx context.Context, handler http.Handler) reply {
	in := httptest.NewRequestWithContext(ctx, r.Method, r.Target, strings.NewReader(r.Body))
	if in.Header.Set("Content-Type", r.ContentType); r.TunnelTo != "" {
		in.Host, in.TLS = r.TunnelTo, &tls.ConnectionState{}
	}
	defer func() {
		if cause := recover(); cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // It is never wrapped.
			panic(cause)
		}
	}()
	out := httptest.NewRecorder()
	handler.ServeHTTP(out, in)
	return reply{out.Code, out.Header().Get("Content-Type"), out.Body.String()}
}

// batchMarks are the boundary and the ids of a batch's parts, which gcloud draws at random.
var batchMarks = regexp.MustCompile(`={15}\d+==|Content-ID: <[0-9a-f-]+`)

// A read is the sandbox as one run of gcloud sees it.
type read struct {
	handler http.Handler
	mu      sync.Mutex
	// earlier are those that a replay made before the replies differed, and that gcloud has yet to ask for.
	earlier, later []exchange
}

func (r *read) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	body, _ := io.ReadAll(in.Body)
	asked := request{in.Method, "", in.RequestURI, in.Header.Get("Content-Type"), string(body)}
	if in.TLS != nil {
		asked.TunnelTo = in.Host
	}
	answer := r.answer(in.Context(), asked)
	if answer.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", answer.ContentType)
	w.WriteHeader(answer.Status)
	_, _ = io.WriteString(w, answer.Body)
}

func (r *read) answer(ctx context.Context, asked request) reply {
	plain := func(r request) string {
		return batchMarks.ReplaceAllString(r.Method+r.TunnelTo+r.Target+r.Body, "")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.earlier, func(e exchange) bool { return plain(e.Request) == plain(asked) }); i >= 0 {
		answer := r.earlier[i].Reply
		r.earlier = slices.Delete(r.earlier, i, i+1)
		return answer
	}
	r.mu.Unlock() // A fault may hold this request up, and gcloud may have others under way.
	answer := asked.send(ctx, r.handler)
	r.mu.Lock()
	r.later = append(r.later, exchange{asked, answer})
	return answer
}
