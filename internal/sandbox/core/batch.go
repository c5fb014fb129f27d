package core

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"
)

const maxBatchParts = 1000

type batchPart struct {
	ID      string
	request *Request
}

// serveBatch answers the parts in order, so that a run can be repeated. None
// waits for another: delays and operations end at times that are already fixed.
func (s *Server) serveBatch(w http.ResponseWriter, batch *Request) {
	parts, err := s.readBatch(batch)
	if err != nil {
		replyWith(nil, NewError(http.StatusBadRequest, "INVALID_ARGUMENT", "Failed to parse batch request: %v", err)).
			write(w)
		return
	}
	number := s.nextBatch()
	const boundary = "batch_sandbox_f3a1c9e07b5d"
	var out bytes.Buffer
	for _, part := range parts {
		part.request.batch = number
		answer := s.call(part.request)
		fmt.Fprintf(&out, "--%s\r\nContent-Type: application/http\r\nContent-ID: <response-%s>\r\n\r\n", boundary,
			part.ID)
		fmt.Fprintf(&out, "HTTP/1.1 %d %s\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n%s\r\n",
			answer.Status, http.StatusText(answer.Status), answer.Body)
	}
	fmt.Fprintf(&out, "--%s--\r\n", boundary)
	w.Header().Set("Content-Type", "multipart/mixed; boundary="+boundary)
	_, _ = out.WriteTo(w) // A client that has gone needs no reply.
}

func (s *Server) nextBatch() int {
	defer s.Lock()()
	s.batches++
	return s.batches
}

func (s *Server) readBatch(batch *Request) ([]batchPart, error) {
	_, parameters, err := mime.ParseMediaType(batch.ContentType)
	if err != nil {
		return nil, err
	}
	var parts []batchPart
	reader := multipart.NewReader(bytes.NewReader(batch.Body), parameters["boundary"])
	for len(parts) <= maxBatchParts {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts, nil
		} else if err != nil {
			return nil, err
		}
		r, err := s.readPart(batch, part)
		if err != nil {
			return nil, err
		}
		parts = append(parts, batchPart{strings.Trim(part.Header.Get("Content-ID"), "<>"), r})
	}
	return nil, fmt.Errorf("more than %d parts", maxBatchParts)
}

// readPart takes the body to be the rest of the part, with or without a Content-Length.
func (s *Server) readPart(batch *Request, part io.Reader) (*Request, error) {
	text := textproto.NewReader(bufio.NewReader(part))
	line, err := text.ReadLine()
	if err != nil {
		return nil, err
	}
	words := strings.Fields(line)
	if len(words) < 2 {
		return nil, errors.New("a part has no request line")
	}
	target, err := url.Parse(words[1])
	if err != nil {
		return nil, err
	}
	if _, err := text.ReadMIMEHeader(); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	body, err := io.ReadAll(text.R)
	r := s.newRequest(batch.Ctx, words[0], target, bytes.TrimSpace(body))
	r.Arrived = batch.Arrived
	return r, err
}
