package scheduler

import (
	"cmp"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

const (
	oidc     = "oidc-service-account-email"
	oauth    = "oauth-service-account-email"
	audience = "oidc-token-audience"
)

type job struct{ kind.Default }

func (job) Validate(d kind.Declared) (flaws []kind.Flaw) {
	sends := func(key string) bool { return d.Has(key) && d.Text(key) != kind.None }
	switch method := d.Text("http-method"); {
	case !d.Has("uri") && !d.Has("topic"):
		return []kind.Flaw{{Key: "schedule", Message: "it has no target: add uri or topic"}}
	case sends(oidc) && sends(oauth):
		return kind.Exclusive(d, oidc, oauth)
	case d.Has(audience) && !sends(oidc):
		return []kind.Flaw{{Key: audience, Message: audience + " does not work alone: add " + oidc}}
	case d.Has("message-body") && method != "" && method != "post" && method != "put":
		return []kind.Flaw{{Key: "message-body", Message: "only post and put have a body: remove it"}}
	}
	for _, key := range []string{"uri", "http-method", "headers", oidc, oauth, "attempt-deadline"} {
		flaws = append(flaws, kind.Exclusive(d, "topic", key)...)
	}
	return append(flaws, kind.SameProject(d, "topic")...)
}

func (job) State(o kind.Observed) kind.State {
	if state := o.Get("state").Str; state == "DISABLED" || state == "UPDATE_FAILED" {
		return kind.State{Verdict: engine.Refused, Reason: "bad-state", Dead: true, Message: "it is " + state}
	}
	return kind.StateBy(o, "state", []string{"ENABLED", "PAUSED"}, nil)
}

func (job) Create(o kind.Observed) kind.Decision {
	decision := kind.Do(o.CreateCall("create"))
	if o.IsTrue("paused") {
		decision.Calls = append(decision.Calls, o.Call("pause"))
	}
	if o.Has("topic") && !o.Has("message-body") && len(o.ExtraArgs()) == 0 {
		return decision.Unless(kind.Objection{Reason: "not-creatable",
			Message: "a job that publishes needs a message-body: add one"})
	}
	return decision
}

// Update sends all headers or none, since gcloud replaces the map with those that it is given.
func (j job) Update(o kind.Observed, all kind.Changes) kind.Decision {
	decision := j.Default.Update(o, all)
	for _, c := range all.OfKeys("headers") {
		decision.Calls[0] = kind.WithSecrets(decision.Calls[0], "--update-headers", c.Applied())
	}
	if all.Has("message-body") && o.Value("message-body").Empty() && o.Has("uri") {
		update := &decision.Calls[0]
		update.Flags = append(update.Flags, "--message-body=") // gcloud leaves --clear-message-body out of its mask
		update.Secrets = slices.DeleteFunc(update.Secrets, func(s kind.Secret) bool { return s.Key == "message-body" })
	}
	return decision
}

func headersFlags(_ kind.Observed, c kind.Change) []string {
	if len(c.Applied()) == 0 {
		return []string{"--clear-headers"}
	}
	return nil
}

// uriFlags moves an audience along that GCP had copied from the old URL.
func uriFlags(o kind.Observed, c kind.Change) []string {
	flags := c.Field.Flags(o, c.Declared)
	if o.Live(oidc).Text() != kind.None {
		flags = append(flags, tokenFlags(o, c)...)
	}
	return flags
}

// tokenFlags restates the one token that a job can have.
func tokenFlags(o kind.Observed, _ kind.Change) []string {
	sends := func(key string) bool { return kind.Expected(o, key).Text() != kind.None }
	switch {
	case sends(oauth) && (o.Has(oauth) || !sends(oidc)):
		return kind.ExpectedFlags(o, oauth)
	case sends(oidc):
		own := o.Value(audience)
		if !o.Has(audience) {
			own = ownAudience(o, o.Live(audience))
		}
		to := cmp.Or(own.Text(), kind.Expected(o, "uri").Text())
		return append(kind.ExpectedFlags(o, oidc), "--"+audience+"="+to)
	}
	return []string{"--clear-auth-token"}
}

func mendPaused(o kind.Observed, _ kind.Change) []kind.Call {
	if o.IsTrue("paused") {
		return []kind.Call{o.Call("pause")}
	}
	return []kind.Call{o.Call("resume")}
}

func (job) MadeBy(o kind.Observed) kind.Maker {
	if strings.HasPrefix(o.Name(), "firebase-schedule-") {
		return kind.Maker{Name: "Firebase"}
	}
	return kind.Maker{}
}

func (job) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{State: o.Get("state").Str}}
}
