package keys

import (
	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

const agentUnknown = "agent-unknown"

// WithAgent is for a call that grants a role to an API's service agent. It asks for the agent only once IAM has said
// that it lacks it. No read tells, and asking takes gcloud's beta component and a right in the agent's project,
// which most grants can do without.
func WithAgent(o kind.Observed, project, api string, grant kind.Call) kind.Decision {
	create := createAgent(project, api)
	if o.Memo() == agentUnknown {
		return kind.Decision{Calls: []kind.Call{create, grant}, Memo: agentUnknown, Lags: true}
	}
	return kind.Decision{Calls: []kind.Call{grant}, Fallback: kind.Fallback{
		On: []engine.Reason{gcloud.AccountUnknown}, Memo: agentUnknown, Calls: []kind.Call{create},
	}}
}

// createAgent does no harm if the agent exists.
func createAgent(project, api string) kind.Call {
	call := kind.OnTrack("beta", kind.NewCall("services identity", "create", "", "--service="+api, "--project="+project))
	if api == "storage.googleapis.com" {
		call = kind.NewCall("storage", "service-agent", "", "--project="+project)
	}
	call.Action = "create-service-agent"
	return call
}
