package property

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kindtest"
)

// A cloud holds each node of a recording in one of its versions, or not at all.
type cloud struct {
	*recording
	resources map[engine.ID]resource
	// listings hold until the next write.
	listings map[string]engine.Listing
}

type resource struct {
	*kindtest.Version
	marks marks
	// manager is the stack that created it, or "" for a person.
	manager string
	// madeFrom is the line from which a stack created it, until it is changed.
	madeFrom string
	// extraArgs are those with which it was created.
	extraArgs string
}

func (c *cloud) has(id engine.ID) bool { return c.resources[id].Version != nil }

// inOrder has what holds an item before what adds to it.
func (c *cloud) inOrder() (all []resource) {
	for _, id := range c.ids {
		if c.has(id) {
			all = append(all, c.resources[id])
		}
	}
	return all
}

// read returns an error of its own for a query that it cannot answer.
func (c *cloud) read(q engine.Query) (engine.Listing, error) {
	whole := engine.Listing{Items: map[string]string{}}
	for name := range kindtest.PlainQueries(q) {
		within := ""
		if at := oneLocation.FindStringSubmatch(name); at != nil && !c.knows(name) {
			name, within = strings.Replace(name, at[0], " selfLink", 1), "/"+strings.Replace(at[1], "=", "/", 1)+"/"
		}
		if !c.knows(name) {
			if strings.Contains(name, typo) {
				return engine.Listing{Err: notFound(engine.Final)}, nil
			}
			return whole, fmt.Errorf("there is no answer to %s: run make recordings", strings.Join(q.Argv, " "))
		}
		if _, known := c.listings[name]; !known {
			c.listings[name] = c.list(name)
		}
		if c.listings[name].Err != nil {
			return c.listings[name], nil
		}
		for key, item := range c.listings[name].Items {
			if strings.Contains(key, within) {
				whole.Items[key] = item
			}
		}
	}
	return whole, nil
}

// A list of Compute's for one location is a part of that for all.
var oneLocation = regexp.MustCompile(` --(global|(?:regions|zones)=\S+) selfLink$`)

func (c *cloud) knows(query string) bool { return c.Empty[query] != nil || c.Errors[query] != nil }

func (c *cloud) list(query string) engine.Listing {
	all := c.inOrder()
	opens := func(r resource) bool { return slices.Contains(r.Opens, query) || r.Makes[query] != nil }
	if failure := c.Errors[query]; failure != nil && !slices.ContainsFunc(all, opens) {
		return engine.Listing{Err: failure}
	}
	items := map[string]string{}
	for key, item := range c.Empty[query] {
		items[key] = string(item)
	}
	for _, r := range all {
		for key, item := range r.Makes[query] {
			items[key] = r.show(item)
		}
	}
	for _, r := range all {
		for key, more := range r.Adds[query] {
			if item, exists := items[key]; exists {
				items[key] = kindtest.Merge(gjson.Parse(item), gjson.Parse(r.show(more)))
			}
		}
	}
	return engine.Listing{Items: items}
}

func (r resource) show(item json.RawMessage) string {
	if item[0] == '"' {
		return gjson.ParseBytes(item).Str
	}
	return r.marks.putIn(string(item), r.manager)
}

// A write is a step for one node.
type write struct {
	engine.Step
	id    engine.ID
	stack string
	// declared is the node's line. It is the zero one unless the step is on the way up.
	declared line
}

// An effect is what a write does to a resource.
type effect string

const (
	creates effect = "creates"
	deletes effect = "deletes"
	changes effect = "changes"
	remarks effect = "marks"
	// The steps before a delete change nothing that the cloud keeps track of.
	prepares effect = "prepares"
)

func (c *cloud) effectOf(w write) effect {
	r, call := c.resources[w.id], kindtest.CallOf(w.Step)
	switch {
	case c.isDelete(w.id, call) && (w.Disruptive || w.Action == "delete" || w.declared.Version == nil):
		return deletes
	case c.holderMarkedBy(w).Version != nil:
		return remarks
	case r.Version == nil:
		return creates
	case c.onlyMarks(r, w.Step):
		return remarks
	case w.declared.Version == nil:
		return prepares
	}
	return changes
}

// rejection is the error with which GCP would turn a write down, or nil.
func (c *cloud) rejection(w write) error {
	r, v, call := c.resources[w.id], w.declared.Version, kindtest.CallOf(w.Step)
	switch effect := c.effectOf(w); {
	case effect == deletes && r.Version == nil:
		return notFound(engine.Raced)
	case effect == deletes:
		// Only Compute is known to look for users, and only among its own.
		for _, user := range c.inOrder() {
			if slices.Contains(user.Uses, w.id) && isCompute(r) && isCompute(user) && user.Holder != w.id {
				return &engine.Failure{Class: engine.InUse, Reason: "in-use", Message: string(user.ID) + " uses it"}
			}
		}
	case r.Version != nil && strings.HasPrefix(w.Action, "create") && call.Command == r.Create.Command:
		// That goes for a second version of a template too: the cloud holds one resource for each node.
		return &engine.Failure{Class: engine.Raced, Message: "it already exists"}
	case effect == remarks || effect == prepares:
	case v == nil || effect == creates && v.Create != nil && v.Create.Command != call.Command:
		return notFound(engine.Final)
	case v.Create == nil || w.declared.mistyped:
		return &engine.Failure{Reason: "gcloud-failed", Message: "a value is not valid"}
	case slices.ContainsFunc(append([]engine.ID{v.Holder}, v.Uses...), func(id engine.ID) bool {
		return id != "" && !c.has(id)
	}):
		return notFound(engine.Final)
	}
	return nil
}

func isCompute(r resource) bool {
	return strings.HasPrefix(r.Create.Command, "gcloud compute ") && !strings.Contains(r.Create.Command, "iam-policy")
}

func notFound(class engine.Class) error {
	return &engine.Failure{Class: class, Reason: gcloud.NotFound, Message: "NOT_FOUND: the resource was not found"}
}

// An event is a write that has landed.
type event struct {
	write
	effect effect
	// was is the resource before, and lost all that a delete took, with the resource itself first.
	was  resource
	lost []resource
}

// apply makes a write. The first step of a plan does the work of all, but for the marks.
func (c *cloud) apply(w write) event {
	clear(c.listings)
	r := c.resources[w.id]
	e := event{write: w, effect: c.effectOf(w), was: r}
	switch e.effect {
	case deletes:
		e.lost = c.remove(w.id)
		return e
	case creates:
		r = resource{Version: w.declared.Version, marks: marksIn(w.Step), manager: w.stack}
		if w.stack != "" {
			r.madeFrom, r.extraArgs = w.declared.text, kindtest.KeyOf(w.declared.text, "extra-args")
		}
	case changes:
		r.marks = r.marksAfter(w.Step)
		r.Version, r.madeFrom = w.declared.Version, ""
	case remarks:
		if holder := c.holderMarkedBy(w); holder.Version != nil {
			r, e.was = holder, holder
		}
		r.marks = r.marksAfter(w.Step)
	}
	c.resources[r.ID] = r
	return e
}

func (c *cloud) remove(id engine.ID) []resource {
	lost := []resource{c.resources[id]}
	delete(c.resources, id)
	for _, r := range c.inOrder() {
		if r.Holder == id {
			lost = append(lost, c.remove(r.ID)...)
		}
	}
	return lost
}
