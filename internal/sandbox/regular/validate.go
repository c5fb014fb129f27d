package regular

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"salmon/internal/discovery"
	"salmon/internal/sandbox/core"
)

// validate reports every mistake in the rules of a resource.
func (o *Overlay) validate(resource string) error {
	r, methods, schema := o.Resources[resource], o.document.Resources[resource], o.document.SchemaOf(resource)
	switch {
	case methods == nil:
		return errors.New("the discovery slice lacks it: run make discovery")
	case !strings.Contains(methods["get"].Path, "/projects/"):
		return errors.New("an overlay can only describe a resource under a project that has a get method")
	}
	var mistakes []error
	note := func(word string, err error) {
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s: %w", word, err))
		}
	}
	hasMethod := func(word, name string) {
		if _, ok := methods[name]; !ok {
			note(word, fmt.Errorf("there is no method %s, only %s", name, strings.Join(sortedKeys(methods), ", ")))
		}
	}
	note("defaults", o.validateValues(schema, r.Defaults))
	note("defaults-if-set", o.validateValues(schema, r.DefaultsIfSet))
	for word, fields := range map[string][]string{"required": r.Required, "fixed": r.Fixed,
		"labels": strings.Fields(r.Labels)} {
		for _, field := range fields {
			_, err := fieldAt(schema, field)
			note(word, err)
		}
	}
	for field, b := range r.Ranges {
		note("ranges", b.validate(schema, field))
	}
	for method, state := range r.Busy {
		hasMethod("busy", method)
		note("busy", o.validateValues(schema, values{"state": core.Encode(state)}))
	}
	for method, set := range r.Verbs {
		hasMethod("verbs", method)
		note("verbs", o.validateValues(schema, set))
	}
	for _, method := range r.Except {
		hasMethod("except", method)
	}
	for name, method := range methods {
		served := slices.Contains([]string{"create", "patch", "delete"}, name) || r.Verbs[name] != nil
		if served && !slices.Contains(r.Except, name) && isLongRunning(method) && o.Package == "" {
			note(name, errors.New("it returns an operation, so the overlay needs package"))
		}
	}
	return errors.Join(mistakes...)
}

// fieldAt is Schema.At without lists, since a rule applies to one value.
func fieldAt(schema *discovery.Schema, path string) (*discovery.Schema, error) {
	field, err := schema.At(path)
	if err != nil {
		return nil, err
	}
	for step := range strings.SplitSeq(path, ".") {
		if schema = schema.Member(step); schema == nil {
			return nil, fmt.Errorf("%s is inside a list, which takes a hook", path)
		}
	}
	return field, nil
}

func (o *Overlay) validateValues(schema *discovery.Schema, set values) error {
	for _, path := range sortedKeys(set) {
		field, err := fieldAt(schema, path)
		if err == nil && !placeholder.Match(set[path]) {
			_, err = o.read(field, path, set[path])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
