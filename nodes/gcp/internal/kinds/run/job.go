package run

import (
	"time"

	"salmon/nodes/gcp/internal/kind"
)

const task = "spec.template.spec.template.spec"

var jobKind = &kind.Kind{
	Name: "run-job", Doc: "A Cloud Run job: a container that runs to its end. salmon never executes it.",
	Example: `- kind: run-job
  name: migrate
  image: us-docker.pkg.dev/cloudrun/container/job
  args: [migrate, --all]
`,
	Notes: sharedNotes,
	Roles: []string{"roles/run.developer", "roles/iam.serviceAccountUser", "roles/artifactregistry.reader"},
	API:   api, Command: "run jobs", Collection: "runJobs", Scope: kind.Regional,
	OutlivesAPI: true,
	Owner:       kind.Owner{Mark: kind.InLabels},
	Delete:      kind.Delete{Loses: "the record of its executions", Data: kind.NoData},
	Fields: append(containerFields(task),
		kind.Field{Key: "tasks", Path: "spec.template.spec.taskCount", Type: kind.Number(1, 10000), Change: kind.Live,
			Absent: "1", Doc: "How many tasks an execution has."},
		kind.Field{Key: "parallelism", Path: "spec.template.spec.parallelism", Type: kind.Number(0, 10000),
			Change: kind.Live, Absent: "0", Doc: "How many of them run at once; 0 for as many as can."},
		kind.Field{Key: "max-retries", Path: task + ".maxRetries", Type: kind.Number(0, 10), Change: kind.Live,
			Absent: "0", Initial: "3", Doc: "How often a task that fails is tried again."},
		kind.Field{Key: "task-timeout", Path: task + ".timeoutSeconds", Type: kind.Duration(time.Second, 7*kind.Day),
			Change: kind.Live, Absent: "10m", Doc: "How long one attempt may take."},
	),
	AlsoReads: []string{"status"},
	Reserved:  append([]string{"execute-now", "wait"}, sharedReserved...),
	Unsaid: []string{
		annotation(api + "/vpc-access-connector"), annotation(api + "/encryption-key"), task + ".volumes.#.csi",
	},
	AlsoUses: []string{"artifact-repository"},
	Locator:  locator{deployGroup: "run jobs"}, Behavior: deployed{},
}
