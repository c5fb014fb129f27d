package recipes

import (
	"errors"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes"
)

// copies is what an entry's count or for-each says. Only the latter has items.
type copies struct {
	count  int
	items  []nodes.Value
	copied bool
}

func (f *filler) copiesOf(own nodes.Keys) (c copies, ok bool) {
	given := nodes.Keys{}
	for _, key := range []string{"count", "for-each"} {
		if v, declared := own[key]; declared {
			if v, ok = f.loaderValue(v, nil); !ok {
				return c, false
			} else if !isOmitted(v) {
				given[key] = v
			}
		}
	}
	number, counted := given["count"]
	list, listed := given["for-each"]
	switch {
	case counted && listed:
		f.addf(list.KeyPos, "count and for-each exclude each other: keep one")
		return c, false
	case counted:
		c.count, ok = f.count(number)
	case listed:
		c.items, ok = f.forEach(list)
		c.count = len(c.items)
	default:
		return copies{count: 1}, true
	}
	c.copied = true
	return c, ok
}

func (f *filler) count(v nodes.Value) (count int, ok bool) {
	text, err := decl.Text(v)
	if err == nil {
		count, err = decl.Int(text, 0, decl.MostNodes)
	}
	if err != nil {
		f.addf(v.Pos, "count: %v", err)
	}
	return count, err == nil
}

func (f *filler) forEach(v nodes.Value) (items []nodes.Value, ok bool) {
	if v.Shape != nodes.Listed {
		words, err := decl.Items(v)
		switch {
		case v.Shape != nodes.Scalar:
			err = decl.WrongShape(v, "a list, or [] for no copies")
		case strings.HasPrefix(strings.TrimSpace(v.String()), "["):
			err = errors.New("it is text that looks like a list: " +
				"write a,b without brackets, or give the variable a list as its default")
		}
		if err != nil {
			f.addf(v.Pos, "for-each: %v", err)
			return nil, false
		}
		items = nodes.List(words...).Items
		for _, item := range items {
			item.Parts[0].From = decl.SourceOf(v, item.String())
		}
		return items, true
	}
	ok = true
	for _, item := range v.Items {
		switch item.Shape {
		case nodes.Scalar, nodes.Mapped:
			items = append(items, item)
		case omitted:
		default:
			f.addf(item.Pos, "for-each: an item is text or a map, and this is neither: fix or remove it")
			ok = false
		}
	}
	return items, ok
}

// when reports whether an entry, or one copy of it, is wanted.
func (f *filler) when(own nodes.Keys, scope *copyScope) (wanted, ok bool) {
	v, declared := own["when"]
	if !declared {
		return true, true
	}
	if v, ok = f.loaderValue(v, scope); !ok || isOmitted(v) {
		return ok, ok
	}
	text, err := decl.Text(v)
	if err == nil {
		wanted, err = decl.Bool(text)
	}
	if err != nil && v.Shape == nodes.Scalar && strings.Contains(text, "=") {
		err = errors.New("it cannot compare values: use a look-up, as in ${{ vars.wanted.${{ vars.env }} }}")
	}
	if err != nil {
		f.addf(v.Pos, "when: %v", err)
	}
	return wanted, err == nil
}
