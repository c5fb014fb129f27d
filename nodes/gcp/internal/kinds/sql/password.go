package sql

import "salmon/nodes/gcp/internal/kind"

const passwordNote = "A password cannot be read. If a `secret` of the recipe holds it too, it is set whenever that " +
	"secret needs a version, and before it. Otherwise a new one changes nothing: use gcloud sql users set-password."

// administrators are the users that come with an instance, by its engine.
var administrators = map[string]string{"POSTGRES": "postgres", mySQL: "root", "SQLSERVER": "sqlserver"}

func resetPassword(o kind.Observed) kind.Call {
	return setPassword(o, o.Get("host").Str, "password", o.Text("password"))
}

func resetRootPassword(o kind.Observed) kind.Call {
	name, host := administrators[engineOf(o.Live("database-version").Text())], ""
	if isMySQL(o) {
		host = anyHost
	}
	return setPassword(o.Stack().Child(o, "sql-user", name), host, "root-password", o.Text("root-password"))
}

func setPassword(user kind.Declared, host, key, password string) kind.Call {
	call := user.Call("set-password", kind.OptionalFlag("--host", host)...)
	call.Secrets = []kind.Secret{{Flag: "--password", Key: key, Text: password}}
	return call
}
