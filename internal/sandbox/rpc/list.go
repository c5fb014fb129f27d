package rpc

import (
	"salmon/internal/sandbox/core"
)

// List gives one page of a list: the views of the sorted paths, under a field such as "topics".
func List(r *core.Request, field string, usualSize, largestSize int, paths []string,
	view func(string) core.Resource,
) (core.Unknown, error) {
	page, err := core.NewPage(r, "pageSize", usualSize, largestSize)
	if err != nil {
		return nil, err
	}
	return page.Reply(field, paths, view), nil
}
