package artifacts

import (
	"fmt"
	"strings"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var repositoryKind = &kind.Kind{
	Name: "artifact-repository", Doc: "A repository of images or packages in Artifact Registry.",
	Example: "- kind: artifact-repository\n  name: images\n  repository-format: docker\n",
	Notes: []string{
		"One that holds any package is deleted only with delete-data.",
		"A remote or virtual one takes its upstreams from extra-args.",
	},
	Roles: []string{"roles/artifactregistry.admin"},
	API:   "artifactregistry.googleapis.com", Command: "artifacts repositories", Collection: "repositories",
	Scope: kind.Regional, OutlivesAPI: true,
	CheckName: kind.CheckBy("repository name", `[a-z]([-.a-z0-9]{0,61}[a-z0-9])?`,
		"use at most 63 lower-case letters, digits and hyphens, starting with a letter"),
	Owner:  kind.Owner{Mark: kind.InLabels},
	Delete: kind.Delete{Loses: "its artifacts", Data: artifactsIn},
	Fields: []kind.Field{
		kind.LocationField("A region, or us, europe or asia; else the recipe's region."),
		{Key: "repository-format", Path: "format", Change: kind.Fixed, Required: true,
			Type: kind.OneOf("docker", "maven", "npm", "python", "go", "apt", "yum", "googet", "kfp", "generic",
				"ruby"),
			Doc: "What it holds."},
		{Key: "mode", Path: "mode", Change: kind.Fixed, Absent: "standard-repository",
			Type: kind.OneOf("standard-repository", "remote-repository", "virtual-repository"),
			Doc:  "Whether it stores artifacts, caches another repository's, or joins several."},
		{Key: "kms-key", Path: "kmsKeyName", Type: keys.KMSKey, Change: kind.Fixed, Reset: kind.NotReset,
			Doc: "The key that encrypts it. gcloud lets Artifact Registry use the key, if nothing does yet."},
		{Key: "immutable-tags", Path: "dockerConfig.immutableTags", Type: kind.Boolean, Change: kind.Live,
			Absent: "false",
			Reset:  kind.NotReset,
			Doc:    "A Docker tag cannot be moved or deleted."},
		{Key: "description", Path: "description", Type: kind.FreeText, Change: kind.Live, Reset: kind.ResetTo(),
			Doc: "Free text."},
		kind.LabelsField,
	},
	Outputs: []kind.Output{{Name: "url", Read: urlOf, Follows: []string{"repository-format"},
		Doc: "Its address, as the name of an image starts."}},
	Unsaid: []string{
		"cleanupPolicies", "mavenConfig", "remoteRepositoryConfig", "virtualRepositoryConfig",
	},
	Locator:  kind.Located{Listed: kind.Listed{LocationFlag: "--location", AllLocations: "all"}},
	Behavior: repository{},
}

func urlOf(o kind.Observed) string {
	return fmt.Sprintf("%s-%s.pkg.dev/%s/%s",
		o.Place().Location(), o.Live("repository-format").Text(), strings.Replace(o.Project(), ":", "/", 1), o.Name())
}

type repository struct{ kind.Default }

func (repository) Validate(d kind.Declared) []kind.Flaw {
	if d.IsTrue("immutable-tags") && d.Text("repository-format") != "docker" {
		return []kind.Flaw{{Key: "immutable-tags", Message: "immutable-tags is only for the format docker: remove it"}}
	}
	return nil
}

// Create may need the service agent, since gcloud grants it a role on the key.
func (r repository) Create(o kind.Observed) kind.Decision {
	if o.Has("kms-key") {
		return keys.WithAgent(o, o.Project(), o.Kind().API, o.CreateCall("create"))
	}
	return r.Default.Create(o)
}

func artifactsIn(o kind.Observed) string {
	first := kind.NewQuery("artifacts packages list", "name", nil,
		append([]string{"--repository=" + o.Name(), "--limit=1"}, o.Place().LocationFlags()...)...)
	if o.Live("mode").Text() == "virtual-repository" || len(o.List(first)) == 0 {
		return ""
	}
	return "the artifacts in it"
}

// Preflight stops a replacement that gcloud would refuse to create.
func (repository) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	if o.Text("mode") == "remote-repository" && len(o.ExtraArgs()) == 0 {
		return kind.Objection{Reason: "not-creatable", Message: "a remote repository needs its upstream in extra-args"}
	}
	return keys.LacksKMSKey(o, "kms-key")
}

func (repository) MadeBy(o kind.Observed) kind.Maker {
	if o.Claim().Owner != "" {
		return kind.Maker{}
	}
	return kind.Maker{Name: map[string]string{
		"gcf-artifacts": "Cloud Functions", "cloud-run-source-deploy": "Cloud Run", "gae-standard": "App Engine",
	}[o.Name()]}
}
