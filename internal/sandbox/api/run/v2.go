package run

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// Version 2 of the API is what client libraries speak. What it writes, version 1 can read; not the other way round.

const locationsV2 = "/run/v2/projects/{project}/locations/{location}"

var enumsV2 = core.Enums{
	"launchStage":          {1: "EARLY_ACCESS", "ALPHA", "BETA", "GA", "DEPRECATED"},
	"executionEnvironment": {1: "EXECUTION_ENVIRONMENT_GEN1", "EXECUTION_ENVIRONMENT_GEN2"},
	"state": {1: "CONDITION_PENDING", "CONDITION_RECONCILING", "CONDITION_FAILED",
		"CONDITION_SUCCEEDED"},
	"ingress": {1: "INGRESS_TRAFFIC_ALL", ingressInternal, ingressBalancer},
	"type":    {1: toLatest, "TRAFFIC_TARGET_ALLOCATION_TYPE_REVISION"},
	"egress":  {1: "ALL_TRAFFIC", "PRIVATE_RANGES_ONLY"},
}

const (
	ingressInternal = "INGRESS_TRAFFIC_INTERNAL_ONLY"
	ingressBalancer = "INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER"
	toLatest        = "TRAFFIC_TARGET_ALLOCATION_TYPE_LATEST"
)

type objectV2 struct {
	rpc.Header
	UID          string           `json:"uid"`
	Etag         string           `json:"etag"`
	Generation   core.Int64String `json:"generation"`
	Observed     core.Int64String `json:"observedGeneration"`
	CreateTime   string           `json:"createTime"`
	UpdateTime   string           `json:"updateTime"`
	Creator      string           `json:"creator"`
	LastModifier string           `json:"lastModifier"`
	LaunchStage  string           `json:"launchStage"`
	Template     templateV2       `json:"template"`
	Condition    conditionV2      `json:"terminalCondition"`

	Ingress string     `json:"ingress,omitempty"`
	Traffic []targetV2 `json:"traffic,omitempty"`
	URI     string     `json:"uri,omitempty"`

	LatestExecution *struct{} `json:"latestCreatedExecution,omitempty"`
}

// A templateV2 is a revision's, an execution's or a task's.
type templateV2 struct {
	Template    *templateV2  `json:"template,omitempty"`
	Tasks       int          `json:"taskCount,omitempty"`
	Parallelism int          `json:"parallelism,omitempty"`
	Containers  []container  `json:"containers,omitempty"`
	Account     string       `json:"serviceAccount,omitempty"`
	Timeout     string       `json:"timeout,omitempty"`
	Concurrency int          `json:"maxInstanceRequestConcurrency,omitempty"`
	MaxRetries  *int         `json:"maxRetries,omitempty"`
	Environment string       `json:"executionEnvironment,omitempty"`
	Unknown     core.Unknown `json:",embed"`
}

type targetV2 struct {
	Type     string `json:"type"`
	Revision string `json:"revision,omitempty"`
	Percent  int    `json:"percent,omitempty"`
	Tag      string `json:"tag,omitempty"`
}

type conditionV2 struct {
	Type    string `json:"type"`
	State   string `json:"state"`
	Message string `json:"message,omitempty"`
	Since   string `json:"lastTransitionTime"`
}

func (s api) serveV2(f family) {
	collection := locationsV2 + "/" + f.plural
	on := func(method string, handle func(*core.Request, place, *object) (any, error)) {
		s.Route(method+" "+collection+"/{name}", s.on(f, func(r *core.Request, at place, o *object) (any, error) {
			if o.asV2 == nil {
				return nil, core.NotImitated("version 2 of the API for what version 1 wrote")
			}
			return handle(r, at, o)
		}))
	}
	s.Route("POST "+collection, func(r *core.Request) (any, error) {
		at := f.placeOf(r)
		at.name = r.Query.Get(strings.ToLower(f.kind) + "Id")
		return s.writeV2(r, at, func(next *object) error { return s.add(r, at, next) })
	})
	on("GET", func(_ *core.Request, _ place, o *object) (any, error) { return o.viewV2(), nil })
	on("PATCH", func(r *core.Request, at place, current *object) (any, error) {
		if mask := r.Query.Get("updateMask"); mask != "" {
			whole, err := rpc.Masked(current.asV2, gjson.ParseBytes(r.Body), mask)
			if err != nil {
				return nil, err
			}
			r.Body = core.Encode(whole)
		}
		return s.writeV2(r, at, func(next *object) error { return s.deploy(r, at, next, current) })
	})
	on("DELETE", func(r *core.Request, at place, o *object) (any, error) {
		s.remove(at)
		return s.operationV2(r, o), nil
	})
}

func (s api) writeV2(r *core.Request, at place, store func(*object) error) (any, error) {
	sent := &objectV2{}
	if err := r.Decode(sent); err != nil {
		return nil, err
	}
	next := sent.toKnative()
	if err := store(next); err != nil {
		return nil, err
	}
	sent.Name, sent.UpdateTime = rpc.LocationPath(r)+"/"+at.plural+"/"+at.name, rpc.Time(s.Clock.Now())
	sent.takeDefaults(next)
	next.asV2 = sent
	return s.operationV2(r, next), nil
}

func (s api) operationV2(r *core.Request, o *object) *rpc.Operation {
	view := func() core.Resource { return rpc.Any("google.cloud.run.v2."+o.Kind, o.viewV2()) }
	return s.operations.Run(r, rpc.LocationPath(r), view(), view)
}

func (v *objectV2) toKnative() *object {
	o := &object{Metadata: metadata{Labels: v.Labels}, Spec: spec{Template: v.Template.toKnative()}}
	ingress := map[string]string{ingressInternal: "internal", ingressBalancer: "internal-and-cloud-load-balancing"}
	if name := ingress[v.Ingress]; name != "" {
		o.Metadata.Annotations = map[string]string{annotation + "ingress": name}
	}
	for _, share := range v.Traffic {
		o.Spec.Traffic = append(o.Spec.Traffic, target{share.Revision, share.Revision == "", share.Percent, share.Tag})
	}
	return o
}

func (t *templateV2) toKnative() *template {
	if t == nil {
		return nil
	}
	converted := &template{Spec: spec{
		Template: t.Template.toKnative(), Tasks: t.Tasks, Parallelism: t.Parallelism, Account: t.Account,
		Concurrency: t.Concurrency, MaxRetries: t.MaxRetries,
	}}
	if t.Timeout != "" {
		converted.Spec.Timeout = core.Encode(int(rpc.Duration(t.Timeout).Seconds()))
	}
	for _, c := range t.Containers {
		converted.Spec.Containers = append(converted.Spec.Containers, containerToKnative(c))
	}
	annotations := map[string]string{
		minScale: gjson.GetBytes(t.Unknown["scaling"], "minInstanceCount").String(),
		maxScale: gjson.GetBytes(t.Unknown["scaling"], "maxInstanceCount").String(),
		annotation + "cloudsql-instances": strings.NewReplacer(`[`, "", `]`, "", `"`, "").Replace(
			gjson.GetBytes(t.Unknown["volumes"], "#.cloudSqlInstance.instances|@flatten|@ugly").Raw),
	}
	maps.DeleteFunc(annotations, func(_, value string) bool { return value == "" })
	converted.Metadata.Annotations = annotations
	return converted
}

func containerToKnative(c container) container {
	c.Env, c.Ports, c.Resources.Unknown = slices.Clone(c.Env), slices.Clone(c.Ports), nil
	for i, v := range c.Env {
		if ref := gjson.GetBytes(v.Unknown["valueSource"], "secretKeyRef"); ref.Exists() {
			secret := ref.Get("secret").Str
			c.Env[i] = variable{Name: v.Name, From: &source{
				secretKey{secret[strings.LastIndex(secret, "/")+1:], ref.Get("version").Str},
			}}
		}
	}
	return c
}

// takeDefaults fills in what was not sent from the object that was made of it.
func (v *objectV2) takeDefaults(o *object) {
	own, from := cmp.Or(v.Template.Template, &v.Template), o.Spec.innermost()
	own.Account, own.Concurrency, own.MaxRetries = from.Account, from.Concurrency, from.MaxRetries
	own.Timeout = fmt.Sprint(gjson.ParseBytes(from.Timeout).Int(), "s")
	own.Environment = cmp.Or(own.Environment, "EXECUTION_ENVIRONMENT_GEN2")
	for i := range own.Containers {
		own.Containers[i].Resources.Limits = from.Containers[i].Resources.Limits
	}
	v.LaunchStage, v.Template.Tasks = cmp.Or(v.LaunchStage, "GA"), o.Spec.Template.Spec.Tasks
	if o.Kind == jobs.kind {
		v.LatestExecution = &struct{}{}
		return
	}
	if v.Ingress = cmp.Or(v.Ingress, "INGRESS_TRAFFIC_ALL"); len(v.Traffic) == 0 {
		v.Traffic = []targetV2{{Type: toLatest, Percent: 100}}
	}
}

func (o *object) viewV2() *objectV2 {
	v, m, ready := o.asV2, o.Metadata, o.Status.Conditions[0]
	v.UID, v.Etag, v.CreateTime, v.Creator, v.LastModifier = m.UID, m.ResourceVersion, m.Created, caller, caller
	v.Generation, v.Observed = core.Int64String(m.Generation), core.Int64String(o.Status.ObservedGeneration)
	states := map[string]string{"True": "SUCCEEDED", "False": "FAILED", "Unknown": "RECONCILING"}
	v.Condition, v.URI = conditionV2{ready.Type, "CONDITION_" + states[ready.Status], ready.Message, ready.Since},
		o.Status.URL
	return v
}
