package rpc

import (
	"salmon/internal/sandbox/core"
)

// List gives one page of a list: the views of the sorted paths, under a field such as "topics".
func List(r *core.Request, field string, usualSize, largestSize int, paths []string,
	view func(string) core.Resource,
) (any, error) {
	page, err := core.NewPage(r, "pageSize", usualSize, largestSize)
	if err != nil {
		return nil, err
	}
	reply := core.Unknown{}
	if items := page.Take(paths, view); len(items) > 0 {
		reply[field] = core.Encode(items)
	}
	if page.NextToken != "" {
		reply["nextPageToken"] = core.Encode(page.NextToken)
	}
	return reply, nil
}
