package run

import (
	"maps"
	"reflect"
	"regexp"

	"salmon/internal/sandbox/core"
)

// settings are the fields of version 2 that version 1 has as annotations, by the annotation's name.
type settings map[string]setting

// A setting reads and writes a field as an annotation's text, which is empty for a field that is not set.
type setting struct {
	get func() string
	set func(string)
}

func (all settings) annotations() map[string]string {
	annotations := map[string]string{}
	for name, s := range all {
		if value := s.get(); value != "" {
			annotations[name] = value
		}
	}
	return annotations
}

func (all settings) take(annotations map[string]string) {
	for name, s := range all {
		if value := annotations[name]; value != "" {
			s.set(value)
		}
	}
}

func text(field *string) setting {
	return setting{func() string { return *field }, func(value string) { *field = value }}
}

// asJSON is for a number, a boolean or a list.
func asJSON[T any](field *T) setting {
	get := func() string {
		if value := reflect.ValueOf(*field); value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 {
			return ""
		}
		return string(core.Encode(field))
	}
	// Version 1 accepts text that is not JSON. The field then stays unset.
	return setting{get, func(value string) { _ = core.Decode([]byte(value), field) }}
}

// choice is for an enum. spelled gives the annotation's text for each of its values.
func choice(field *string, spelled map[string]string) setting {
	return setting{func() string { return spelled[*field] }, func(value string) {
		for name, spelling := range spelled {
			if spelling == value {
				*field = name
			}
		}
	}}
}

var systemKey = regexp.MustCompile(`^((run|cloud)\.googleapis\.com|(serving|autoscaling)\.knative\.dev)/`)

// usersOwn leaves out the labels or annotations of the system, which version 2 does not show.
func usersOwn(all map[string]string) map[string]string {
	own := maps.Clone(all)
	maps.DeleteFunc(own, func(key, _ string) bool { return systemKey.MatchString(key) })
	return own
}
