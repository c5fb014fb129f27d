package pubsub

import (
	"fmt"
	"strings"
	"time"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const api = "pubsub.googleapis.com"

var topicKind = &kind.Kind{
	Name: "pubsub-topic", Doc: "A Pub/Sub topic.",
	Example: "- kind: pubsub-topic\n  name: events\n",
	Roles:   []string{"roles/pubsub.editor"},
	API:     api, Command: "pubsub topics", Collection: "topics", Scope: kind.OfProject, CheckName: checkName,
	OutlivesAPI: true,
	Owner:       kind.Owner{Mark: kind.InLabels},
	Delete:      kind.Delete{Loses: "the messages that it retains", Data: retainedMessages},
	Fields: []kind.Field{
		{Key: "message-retention-duration", Path: "messageRetentionDuration", Change: kind.Live,
			Absent: kind.None, Type: kind.Duration(10*time.Minute, 31*kind.Day, kind.None),
			CreateFlags: kind.FlagsOrNone("--message-retention-duration"),
			UpdateFlags: kind.AtUpdate(kind.FlagsOrNone("--message-retention-duration",
				"--clear-message-retention-duration")),
			Reset: kind.NotReset,
			Doc:   "How long it keeps every message, so that a subscription can seek back."},
		{Key: "topic-encryption-key", Path: "kmsKeyName", Type: keys.KMSKey, Change: kind.Live, Reset: kind.NotReset,
			Doc: "The key that encrypts new messages."},
		kind.LabelsField,
	},
	Outputs: []kind.Output{{Name: "name", Known: kind.Declared.Path, Doc: "Its whole path."}},
	Unsaid: []string{
		"schemaSettings", "messageStoragePolicy", "ingestionDataSourceSettings", "messageTransforms",
	},
	Locator: kind.Listed{Complete: true}, Behavior: madeByPeople{},
}

var checkForm = kind.CheckBy("Pub/Sub name", `[a-zA-Z][-\w.~+]{2,254}`,
	"use 3 to 255 letters, digits and any of -_.~+, starting with a letter")

func checkName(name string) error {
	if strings.HasPrefix(name, "goog") {
		return fmt.Errorf("%q starts with goog, which is reserved: choose another name", name)
	}
	return checkForm(name)
}

// madeByPeople leaves out the topics and subscriptions of Google's own services.
type madeByPeople struct{ kind.Default }

var makers = map[string]string{
	"eventarc-": "Eventarc", "gcf-": "Cloud Functions", "container-analysis-": "Artifact Analysis",
}

func (madeByPeople) MadeBy(o kind.Observed) kind.Maker {
	for prefix, maker := range makers {
		if strings.HasPrefix(o.Name(), prefix) && o.Claim().Owner == "" {
			return kind.Maker{Name: maker}
		}
	}
	return kind.Maker{}
}

func retainedMessages(o kind.Observed) string {
	if o.Live("message-retention-duration").Text() == kind.None {
		return ""
	}
	return "the messages that it retains"
}
