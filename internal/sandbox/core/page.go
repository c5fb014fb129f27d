package core

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
)

// A Page collects one reply of a list. Its token is the last path given, so
// that changes between pages neither repeat nor skip what stays.
type Page struct {
	room      int
	after     string
	Keep      func(resource []byte) bool
	NextToken string
}

func NewPage(r *Request, sizeParameter string, usual, largest int) (*Page, error) {
	size, err := strconv.Atoi(cmp.Or(r.Query.Get(sizeParameter), "0"))
	if err != nil || size < 0 {
		return nil, NewError(http.StatusBadRequest, "INVALID_ARGUMENT", "%s must be 0 or more.", sizeParameter)
	}
	after, err := base64.RawURLEncoding.DecodeString(r.Query.Get("pageToken"))
	if err != nil {
		return nil, NewError(http.StatusBadRequest, "INVALID_ARGUMENT", "The pageToken is malformed.")
	}
	return &Page{room: min(cmp.Or(size, usual), largest), after: string(after)}, nil
}

// Take gives as many of the sorted paths as belong on the page.
func (p *Page) Take(paths []string, view func(string) Resource) []Resource {
	start, found := slices.BinarySearch(paths, p.after)
	if found {
		start++
	}
	var items []Resource
	for _, at := range paths[start:] {
		if p.NextToken != "" {
			break
		}
		switch item := view(at); {
		case p.Keep != nil && !p.Keep(Encode(item)):
		case p.room == 0:
			p.NextToken = base64.RawURLEncoding.EncodeToString([]byte(p.after))
		default:
			items, p.after = append(items, item), at
			p.room--
		}
	}
	return items
}

// Reply gives the views of as many of the sorted paths as belong on the page, under a field such as "items".
func (p *Page) Reply(field string, paths []string, view func(string) Resource) Unknown {
	reply := Unknown{}
	if items := p.Take(paths, view); len(items) > 0 {
		reply[field] = Encode(items)
	}
	if p.NextToken != "" {
		reply["nextPageToken"] = Encode(p.NextToken)
	}
	return reply
}

// ListOfKind gives one page of a list of the older APIs, which says what kind it is.
func ListOfKind(r *Request, kind, field string, paths []string, view func(string) Resource) (Unknown, error) {
	page, err := NewPage(r, "maxResults", 1000, 1000)
	if err != nil {
		return nil, err
	}
	reply := page.Reply(field, paths, view)
	reply["kind"] = Encode(kind)
	return reply, nil
}
