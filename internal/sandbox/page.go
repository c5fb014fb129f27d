package sandbox

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
)

// A page collects one reply of a list. Its token is the last path given, so
// that changes between pages neither repeat nor skip what stays.
type page struct {
	room      int
	after     string
	keep      filter
	nextToken string
}

// newComputePage holds up to 500 resources that pass the request's filter.
func newComputePage(r *request) (*page, error) {
	p, err := newPage(r, "maxResults", 500, 500)
	if err == nil {
		p.keep, err = parseFilter(r.query.Get("filter"))
	}
	return p, err
}

func newPage(r *request, sizeParameter string, usual, largest int) (*page, error) {
	size, err := strconv.Atoi(cmp.Or(r.query.Get(sizeParameter), "0"))
	if err != nil || size < 0 {
		return nil, invalid(sizeParameter, r.query.Get(sizeParameter), "Must be greater than or equal to 0")
	}
	after, err := base64.RawURLEncoding.DecodeString(r.query.Get("pageToken"))
	if err != nil {
		return nil, invalid("pageToken", r.query.Get("pageToken"), "Supplied restart token is malformed.")
	}
	return &page{room: min(cmp.Or(size, usual), largest), after: string(after)}, nil
}

// take gives as many of the sorted paths as belong on the page.
func (p *page) take(paths []string, view func(string) resource) []resource {
	start, found := slices.BinarySearch(paths, p.after)
	if found {
		start++
	}
	var items []resource
	for _, at := range paths[start:] {
		if p.nextToken != "" {
			break
		}
		switch item := view(at); {
		case p.keep != nil && !p.keep(encode(item)):
		case p.room == 0:
			p.nextToken = base64.RawURLEncoding.EncodeToString([]byte(p.after))
		default:
			items, p.after = append(items, item), at
			p.room--
		}
	}
	return items
}
