package kms

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

const api = "cloudkms.googleapis.com"

var checkName = kind.CheckBy("KMS name", `\w[-\w]{0,62}`, "use at most 63 letters, digits, hyphens and underscores")

var pathOutput = []kind.Output{{Name: "name", Known: kind.Declared.Path, Doc: "Its whole path."}}

var ringKind = &kind.Kind{
	Name: "kms-keyring", Doc: "A group of Cloud KMS keys.",
	Example: "- kind: kms-keyring\n  name: shop\n",
	Notes:   []string{"It takes no mark, and is never deleted. To find one, import makes a call for each location."},
	Roles:   []string{"roles/cloudkms.admin"},
	API:     api, Command: "kms keyrings", Collection: "keyRings", Scope: kind.GlobalOrRegional, CheckName: checkName,
	Lifecycle: engine.Keep, OutlivesAPI: true, OnlyByLocation: true,
	Owner:  kind.Owner{Rule: kind.Anyones, NeverPruned: true},
	Delete: kind.Delete{Never: "salmon never deletes a kms-keyring"},
	Fields: []kind.Field{
		kind.LocationField("A region, a multi-region or global; else the recipe's region, or global.")},
	Outputs: pathOutput,
	Locator: kind.ByLocation{
		Located:   kind.Located{Listed: kind.Listed{LocationFlag: "--location", Complete: true}},
		Locations: "kms locations",
	},
	Behavior: kind.Default{},
}

var keyKind = &kind.Kind{
	Name: "kms-key", Doc: "A Cloud KMS key. The keys of other kinds that take one can name it.",
	Example: "- kind: kms-key\n  name: disks\n  keyring: shop\n  rotation-period: 90d\n",
	Notes: []string{
		"salmon never deletes or replaces a key, and destroys no version: what it encrypted would be lost.",
		"Bind the agent of each service that is to use it to roles/cloudkms.cryptoKeyEncrypterDecrypter on it. " +
			"What the key encrypts comes up after those bindings.",
	},
	Roles: []string{"roles/cloudkms.admin"},
	API:   api, Command: "kms keys", Collection: "cryptoKeys", Scope: kind.OfParent, Parent: "keyring",
	CheckName: checkName, Lifecycle: engine.Keep, OutlivesAPI: true,
	Owner:  kind.Owner{Mark: kind.InLabels, NeverPruned: true},
	Delete: kind.Delete{Never: "salmon never deletes a kms-key"},
	Fields: []kind.Field{
		{Key: "keyring", Type: kind.RefTo("kms-keyring"), Change: kind.Fixed, Required: true,
			Doc: "The ring that it is in."},
		{Key: "purpose", Path: "purpose", Type: purpose, Change: kind.Fixed, Initial: encryption,
			Doc: "What it is for."},
		{Key: "default-algorithm", Path: "versionTemplate.algorithm", Type: algorithm, Change: kind.AtCreate,
			Export: kind.Unless("google-symmetric-encryption"),
			Doc:    "Its algorithm. Every other purpose needs one."},
		{Key: "protection-level", Path: "versionTemplate.protectionLevel", Change: kind.Fixed,
			Absent: "software", Type: kind.OneOf("software", "hsm", "external", "external-vpc"), Reset: kind.NotReset,
			Doc: "Where its material is kept."},
		{Key: "destroy-scheduled-duration", Path: "destroyScheduledDuration", Change: kind.Fixed, Absent: "30d",
			Type:  kind.Duration(kind.Day, 120*kind.Day),
			Reset: kind.NotReset,
			Doc:   "How long a version that is destroyed can be restored."},
		{Key: "rotation-period", Path: "rotationPeriod",
			Type: kind.Duration(kind.Day, 36500*kind.Day, kind.None), Change: kind.Live, Absent: kind.None,
			CreateFlags: rotationFlags, UpdateFlags: kind.AtUpdate(rotationFlags),
			Doc: "How often it gets a new version."},
		{Key: "next-rotation-time", Type: kind.Instant, Change: kind.AtCreate,
			Export: exportLateRotation,
			Doc:    "When it first does; else after one period. Any other rotation that is further off is brought forward."},
		kind.LabelsField,
	},
	Outputs: pathOutput, AlsoReads: []string{"primary", "nextRotationTime"},
	Locator: kind.Listed{LocationFlag: "--location", ParentFlag: "--keyring", Complete: true}, Behavior: key{},
}

const encryption = "encryption"

var purpose = kind.Enum(map[string]string{
	"ENCRYPT_DECRYPT": encryption, "ASYMMETRIC_SIGN": "asymmetric-signing",
	"ASYMMETRIC_DECRYPT": "asymmetric-encryption", "RAW_ENCRYPT_DECRYPT": "raw-encryption",
}, encryption, "asymmetric-signing", "asymmetric-encryption", "raw-encryption", "mac")

var algorithm = func() kind.Type {
	t := kind.CatalogName("algorithm", "ec-sign-p256-sha256")
	return kind.Normalised(t.Name, func(text string) (string, error) {
		return t.FromJSON(strings.ReplaceAll(text, "_", "-"))
	})
}()

// rotationFlags gives the first rotation as a time from now, since GCP takes no period without one.
func rotationFlags(o kind.Observed, period kind.Value) []string {
	if period.Text() == kind.None && o.Exists() {
		return []string{"--remove-rotation-schedule"}
	} else if period.Text() == kind.None {
		return nil
	}
	flags := []string{"--rotation-period=" + period.Text()}
	if o.Exists() && (!o.Get("nextRotationTime").Exists() || rotatesLate(o, period)) ||
		!o.Exists() && !o.Has("next-rotation-time") {
		flags = append(flags, fmt.Sprintf("--next-rotation-time=+PT%.0fS", period.Duration().Seconds()))
	}
	return flags
}

// rotatesLate reports whether the next rotation is more than a period away, and later than the recipe asks for.
// GCP leaves it where it is when the period is shortened.
func rotatesLate(o kind.Observed, period kind.Value) bool {
	const clockSkew = time.Hour
	next := o.Get("nextRotationTime").Time()
	asked, _ := time.Parse(time.RFC3339, o.Text("next-rotation-time")) // With none it is the zero time.
	return period.Duration() > 0 && next.After(o.Now().Add(period.Duration()+clockSkew)) &&
		next.After(asked.Add(clockSkew))
}

func exportLateRotation(o kind.Observed, _ kind.Value) kind.Value {
	if !rotatesLate(o, o.Live("rotation-period")) {
		return kind.Value{}
	}
	return kind.One(o.Get("nextRotationTime").Time().UTC().Format(time.RFC3339))
}

type key struct{ kind.Default }

func (key) Validate(d kind.Declared) []kind.Flaw {
	switch symmetric := cmp.Or(d.Text("purpose"), encryption) == encryption; {
	case !symmetric && !d.Has("default-algorithm"):
		return []kind.Flaw{{Key: "purpose", Message: "that purpose needs a default-algorithm: add one"}}
	case !symmetric && d.Value("rotation-period").Duration() > 0:
		return []kind.Flaw{{Key: "rotation-period", Message: "only a key for encryption rotates by itself: remove it"}}
	}
	return nil
}

func (k key) Update(o kind.Observed, all kind.Changes) kind.Decision {
	decision, period := k.Default.Update(o, all), o.Value("rotation-period")
	if !all.Has("rotation-period") && rotatesLate(o, period) {
		decision.Calls = append(decision.Calls, o.Call("update", rotationFlags(o, period)...))
		decision.Note = kind.Objection{Reason: "rotates-late", Message: "its next rotation is on " +
			o.Get("nextRotationTime").Time().Format(time.DateOnly) + ", which is more than a rotation-period away"}
	}
	return decision
}

func (key) State(o kind.Observed) kind.State {
	switch state := o.Get("primary.state").Str; state {
	case "", "ENABLED":
		return kind.Steady
	case "PENDING_GENERATION":
		return kind.State{
			Verdict: engine.Settling, Reason: "in-transition", Message: "its primary version is being made",
		}
	default:
		return kind.State{Verdict: engine.Refused, Reason: "primary-unusable",
			Message: "its primary version is " + state +
				", so it encrypts nothing: restore or enable that, or make another primary, with gcloud kms keys"}
	}
}
