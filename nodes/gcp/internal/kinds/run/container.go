package run

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var sharedNotes = []string{
	"It waits for the recipe's bindings that let its account read its secrets or reach Cloud SQL.",
	"After a deploy that failed it differs, with Cloud Run's message. Each up tries once more, and serve with backoff.",
	"It is refused if one of its cloudsql-instances does not exist, or is in another region than its name says, " +
		"and if a version under its secrets is disabled or gone.",
	"An image's tag that has moved is no drift, but the next deploy takes it up. " +
		"Declare a digest to choose each build.",
	"Adopting, protecting and releasing it deploy nothing.",
}

var sharedReserved = []string{
	"source", "container", "set-env-vars", "env-vars-file", "set-secrets", "add-cloudsql-instances", "update-labels",
}

// annotation is the path of one of the template's annotations, in which Knative keeps all that is Google's own.
func annotation(key string) string { return "spec.template.metadata.annotations." + gjson.Escape(key) }

// containerFields are the keys of a service or a job, given the path of the spec that has its container.
func containerFields(spec string) []kind.Field {
	container, network := spec+".containers.0.", annotation(api+"/network-interfaces")+"|@fromstr|0."
	labels := kind.LabelsField
	labels.Path, labels.Mend, labels.Export = "metadata.labels", relabel, withoutKnativeLabels
	return []kind.Field{
		labels,
		{Key: "image", Path: container + "image", Type: image, Change: kind.Live, Required: true,
			Same: sameImage,
			Doc:  "The container's image."},
		listField("command", container+"command", "What runs, if not the image's entry point."),
		listField("args", container+"args", "Its arguments, in order."),
		{Key: "env-vars", Flag: "update-env-vars", Path: container + "env", Type: variables, Change: kind.Live,
			Aliases: []kind.Alias{{Name: "set-env-vars"}, {Name: "update-env-vars"}},
			WhyNot:  wasASecret,
			Doc:     "Environment variables. Others than these are strays; null removes one."},
		{Key: "secrets", Flag: "update-secrets", Path: container + "env", Type: secretVersions,
			Change: kind.Live, Read: func(o kind.Observed) (kind.Value, error) { return readSecrets(o, spec) },
			Aliases: []kind.Alias{{Name: "set-secrets"}, {Name: "update-secrets"}}, CreateFlags: secretsFlag,
			UpdateFlags: kind.AtUpdate(secretsFlag),
			Doc:         "Variables, or paths of files, that hold a SECRET:VERSION. Others are strays; null removes one."},
		{Key: "cpu", Path: container + "resources.limits.cpu", Type: cpus, Change: kind.Live, Absent: "1",
			Doc: "The CPUs of an instance."},
		{Key: "memory", Path: container + "resources.limits.memory", Type: memory, Change: kind.Live,
			Absent: "512Mi",
			Doc:    "The memory of an instance."},
		{Key: "service-account", Path: spec + ".serviceAccountName", Type: keys.Account, Change: kind.Live,
			Export: keys.ExportAccount,
			Reset:  resetAccount,
			Doc:    "The account that it runs as; else Compute's default one."},
		{Key: "cloudsql-instances", Flag: "set-cloudsql-instances",
			Path: annotation(api + "/cloudsql-instances"), Type: connections, Change: kind.Live,
			Aliases: []kind.Alias{{Name: "set-cloudsql-instances"}, {Name: "add-cloudsql-instances"}},
			WhyNot:  func(o kind.Observed, _ kind.Change) string { return lacksDatabase(o).Message },
			Reset:   kind.ResetTo(),
			Doc:     "The Cloud SQL instances that it reaches by a socket under /cloudsql."},
		{Key: "network", Path: network + "network", Type: kind.RefTo("network"), Change: kind.Live,
			Read: readReference("network"), UpdateFlags: networkFlags, Reset: kind.ResetTo(),
			Doc: "The network that its traffic enters."},
		{Key: "subnet", Path: network + "subnetwork", Type: kind.RefTo("subnet"), Change: kind.Live,
			Read: readReference("subnet"), UpdateFlags: networkFlags, Reset: kind.ResetTo(),
			Doc: "The subnet that it takes addresses from. GCP holds that for an hour or two after a delete."},
		{Key: "vpc-egress", Path: annotation(api + "/vpc-access-egress"), Change: kind.Live,
			Absent: "private-ranges-only",
			Type:   kind.Enum(map[string]string{"all": "all-traffic"}, "private-ranges-only", "all-traffic"),
			Doc:    "Which of its traffic goes through that network."},
	}
}

var image = kind.Matching("image", `[a-z0-9][-_./:@\w]*`,
	"write one such as REGION-docker.pkg.dev/PROJECT/REPO/NAME:TAG")

// words keep their commas and white space. One string is split as gcloud would.
var words = func() kind.Type {
	t := kind.ListOf(kind.FreeText)
	t.ParseWhole = func(_ kind.Declared, v nodes.Value) (parsed kind.Value, err error) {
		if v.Shape != nodes.Listed {
			if _, err := decl.Text(v); err != nil {
				return parsed, err
			}
			v.Items = decl.Split(v)
		}
		for _, item := range v.Items {
			text, err := decl.Text(item)
			if err != nil {
				return parsed, decl.At(item, err)
			}
			parsed.Items = append(parsed.Items, text)
		}
		return parsed, nil
	}
	return t
}()

func listField(key, path, doc string) kind.Field {
	flag := func(_ kind.Observed, v kind.Value) []string {
		items := v.Items
		if len(items) > 0 && items[len(items)-1] == "" {
			items = append(slices.Clip(items), "") // gcloud drops one empty item from the end
		}
		return []string{"--" + key + "=" + kind.JoinList(items)}
	}
	return kind.Field{Key: key, Path: path, Type: words, Change: kind.Live, Reset: kind.ResetTo(), Doc: doc,
		CreateFlags: flag, UpdateFlags: kind.AtUpdate(flag),
		WhyNot: func(o kind.Observed, _ kind.Change) string { return repeatedWord(o, key).Message }}
}

// repeatedWord objects to a list that gcloud would refuse to send.
func repeatedWord(d kind.Declared, key string) kind.Objection {
	items := d.Value(key).Items
	for i, item := range items {
		if slices.Contains(items[:i], item) {
			return kind.Objection{Reason: "not-creatable", Message: fmt.Sprintf(
				"gcloud takes no item twice, and %s repeats %q: join each to its neighbour, as in --flag=value", key,
				item)}
		}
	}
	return kind.Objection{}
}

var cpus = kind.Normalised("number of CPUs", func(text string) (string, error) {
	number, inThousandths := strings.CutSuffix(text, "m")
	count, err := strconv.ParseFloat(number, 64)
	if inThousandths {
		count /= 1000
	}
	if err != nil || !(count > 0 && count < 1000) {
		return "", fmt.Errorf("%q is no number of CPUs: write one such as 2, 0.5 or 500m", text)
	}
	return strconv.FormatFloat(count, 'f', -1, 64), nil
})

var (
	memoryPattern = regexp.MustCompile(`^(\d{1,12}(?:\.\d{1,3})?)(|k|M|G|Ki|Mi|Gi)$`)
	memoryUnits   = map[string]float64{"": 1, "k": 1e3, "M": 1e6, "G": 1e9, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30}
)

// memory is spelled in the largest unit that divides it.
var memory = kind.Normalised("size", func(text string) (string, error) {
	if parts := memoryPattern.FindStringSubmatch(text); parts != nil {
		number, _ := strconv.ParseFloat(parts[1], 64) // The pattern has checked it.
		size := int64(number * memoryUnits[parts[2]])
		for _, unit := range []string{"Gi", "G", "Mi", "M", "Ki", "k", ""} {
			if each := int64(memoryUnits[unit]); size >= 1e6 && size%each == 0 {
				return strconv.FormatInt(size/each, 10) + unit, nil
			}
		}
	}
	return "", fmt.Errorf("%q is no size of memory: write one such as 512Mi or 2Gi", text)
})

// readReference reads a key that GCP keeps as it was written, which may be a bare name.
func readReference(key string) func(kind.Observed) (kind.Value, error) {
	return func(o kind.Observed) (kind.Value, error) {
		name, target := o.Get(o.Kind().Field(key).Path).Str, o.Stack().Kind(key)
		if name == "" || strings.Contains(name, "/") {
			return kind.One(gcloud.ResourcePath(name)), nil
		}
		return kind.One(target.PathOf(o.Place().Within(target.Scope), name)), nil
	}
}

// networkFlags states the declared keys alone: a live subnet need not be in a new network.
func networkFlags(o kind.Observed, c kind.Change) []string {
	switch {
	case kind.Expected(o, "network").Empty() && kind.Expected(o, "subnet").Empty():
		return []string{"--clear-network"}
	case c.Declared.Empty():
		return append(o.CreateFlags("network", "subnet"), c.Field.FlagName()+"=")
	}
	return o.CreateFlags("network", "subnet")
}

// resetAccount names Compute's default account, since gcloud cannot clear the key.
func resetAccount(o kind.Observed) (kind.Value, bool) {
	return kind.One(o.Get("metadata.namespace").Str + "-compute@developer.gserviceaccount.com"),
		!keys.ExportAccount(o, o.Live("service-account")).Empty()
}

func withoutKnativeLabels(_ kind.Observed, v kind.Value) kind.Value {
	v.Pairs = maps.Clone(v.Pairs)
	maps.DeleteFunc(v.Pairs, func(key, _ string) bool { return strings.Contains(key, "/") })
	return v
}
