package regular

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"salmon/internal/discovery"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// placeholder matches what an overlay's strings may hold.
var placeholder = regexp.MustCompile(`\{(name|id|project|number|location|now|request)\}`)

// A pattern is a regular expression that must match the whole of an id.
type pattern struct{ *regexp.Regexp }

func (p *pattern) UnmarshalYAML(node *yaml.Node) (err error) {
	p.Regexp, err = regexp.Compile("^(?:" + node.Value + ")$")
	return err
}

// values holds JSON values by path. In YAML a path is written with dots, or as nested maps.
type values map[string]jsontext.Value

func (v *values) UnmarshalYAML(node *yaml.Node) error {
	var fields map[string]yaml.Node
	if err := node.Decode(&fields); err != nil {
		return err
	}
	*v = values{}
	for name, field := range fields {
		var inner values
		if field.Decode(&inner) == nil && len(inner) > 0 {
			for path, value := range inner {
				(*v)[name+"."+path] = value
			}
			continue
		}
		var value any
		if err := field.Decode(&value); err != nil {
			return err
		}
		(*v)[name] = core.Encode(value)
	}
	return nil
}

// bounds limit a number, a duration or the length of a string. Either may be left out.
type bounds struct {
	Min   string `yaml:"min"`
	Max   string `yaml:"max"`
	Error string `yaml:"error"`
}

func (b bounds) validate(resource *discovery.Schema, path string) error {
	field, err := fieldAt(resource, path)
	if err != nil {
		return err
	}
	_, minErr := measure(field, b.Min, 0)
	_, maxErr := measure(field, b.Max, 0)
	return errors.Join(minErr, maxErr)
}

// check takes the value of a field that has passed validate.
func (b bounds) check(field *discovery.Schema, path string, value gjson.Result) error {
	text, what := value.String(), "value for"
	if field.Type == "string" && field.Format == "" {
		text, what = strconv.Itoa(len(text)), "length of"
	}
	size, err := measure(field, text, 0)
	least, _ := measure(field, b.Min, math.Inf(-1))
	most, _ := measure(field, b.Max, math.Inf(1))
	switch {
	case !value.Exists() || err == nil && size >= least && size <= most:
		return nil
	case b.Error != "":
		return rpc.InvalidArgument("%s", strings.ReplaceAll(b.Error, "{value}", text))
	}
	return rpc.InvalidArgument("The %s %s is out of bounds. You passed %s in the request, "+
		"but it must be between %s and %s.", what, snakeCase(path), text, cmp.Or(b.Min, "0"), cmp.Or(b.Max, "infinity"))
}

func measure(field *discovery.Schema, text string, ifEmpty float64) (float64, error) {
	switch {
	case text == "":
		return ifEmpty, nil
	case field.Format == "google-duration":
		duration, err := time.ParseDuration(text)
		return duration.Seconds(), err
	}
	size, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	return size, nil
}

var capital = regexp.MustCompile(`[A-Z]`)

func snakeCase(name string) string { return strings.ToLower(capital.ReplaceAllString(name, "_$0")) }
