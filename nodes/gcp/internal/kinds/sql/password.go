package sql

import "salmon/nodes/gcp/internal/kind"

// administrators are the users that come with an instance, by its engine.
var administrators = map[string]string{"POSTGRES": "postgres", mySQL: "root", "SQLSERVER": "sqlserver"}

func resetPassword(o kind.Observed, c kind.Change) []kind.Call {
	return setPassword(o, o.Get("host").Str, c)
}

func resetRootPassword(o kind.Observed, c kind.Change) []kind.Call {
	name, host := administrators[engineOf(o.Live("database-version").Text())], ""
	if isMySQL(o) {
		host = anyHost
	}
	return setPassword(o.Stack().Child(o, "sql-user", name), host, c)
}

func setPassword(user kind.Declared, host string, c kind.Change) []kind.Call {
	call := user.Call("set-password", kind.OptionalFlag("--host", host)...)
	call.Secrets = []kind.Secret{{Flag: "--password", Key: c.Field.Key, Text: c.Declared.Text()}}
	return []kind.Call{call}
}
