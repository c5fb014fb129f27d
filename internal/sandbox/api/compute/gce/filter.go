package gce

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A filter picks resources by their JSON. It is parsed from comparisons (eq and
// ne with a regular expression, =, != and :) joined by AND, OR and parentheses.
type filter func(resource []byte) bool

var (
	comparison = regexp.MustCompile(`^([\w.-]+)(?:\s+(eq|ne)\s+|\s*(!=|=|:)\s*)`)
	quoted     = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'[^']*')`)
)

type filterParser struct {
	rest   string
	failed bool
}

// parseFilter gives nil for an empty filter.
func parseFilter(text string) (filter, error) {
	p := filterParser{rest: strings.TrimSpace(text)}
	if p.rest == "" {
		return nil, nil
	}
	if parsed := p.all(); !p.failed && p.rest == "" {
		return parsed, nil
	}
	return nil, Invalid("filter", text, "Invalid list filter expression.")
}

func (p *filterParser) accept(token string) bool {
	rest, found := strings.CutPrefix(strings.TrimSpace(p.rest), token)
	p.rest = strings.TrimSpace(rest)
	return found
}

func (p *filterParser) all() filter {
	terms := []filter{p.either()}
	for !p.failed && p.rest != "" && p.rest[0] != ')' {
		p.accept("AND")
		terms = append(terms, p.either())
	}
	return func(r []byte) bool { return !slices.ContainsFunc(terms, func(f filter) bool { return !f(r) }) }
}

// either binds tighter than all, as it does in Google's filters.
func (p *filterParser) either() filter {
	terms := []filter{p.term()}
	for p.accept("OR") {
		terms = append(terms, p.term())
	}
	return func(r []byte) bool { return slices.ContainsFunc(terms, func(f filter) bool { return f(r) }) }
}

func (p *filterParser) term() filter {
	if p.accept("(") {
		inner := p.all()
		p.failed = p.failed || !p.accept(")")
		return inner
	}
	match := comparison.FindStringSubmatch(p.rest)
	if match == nil {
		p.failed = true
		return nil
	}
	p.rest = p.rest[len(match[0]):]
	field, operator, value := match[1], match[2]+match[3], p.literal()
	if match[2] == "" {
		value = strings.ReplaceAll(regexp.QuoteMeta(value), `\*`, ".*")
	}
	pattern, err := regexp.Compile("^(?:" + value + ")$")
	p.failed = p.failed || err != nil
	return func(r []byte) bool {
		matches := slices.ContainsFunc(gjson.GetBytes(r, field).Array(), func(v gjson.Result) bool {
			return pattern.MatchString(v.String())
		})
		return matches != (operator == "ne" || operator == "!=")
	}
}

// literal reads a quoted string, or up to a space or a parenthesis that it did not open.
func (p *filterParser) literal() string {
	if text := quoted.FindString(p.rest); text != "" {
		p.rest = p.rest[len(text):]
		return text[1 : len(text)-1]
	}
	depth := 0
	end := strings.IndexFunc(p.rest+" ", func(c rune) bool {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		return c == ' ' || depth < 0
	})
	text := p.rest[:end]
	p.rest = p.rest[end:]
	return text
}
