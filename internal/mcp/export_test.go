package mcp

import "github.com/alecthomas/kong"

// Allowed returns the definition of each tool's arguments, by the command and the argument's name.
func Allowed(commands *kong.Node) map[string]*kong.Value {
	all := map[string]*kong.Value{}
	for _, t := range tools {
		args, _ := t.arguments(commands) // Serve reports this error
		for _, a := range args {
			all[t.command+" "+a.name] = a.Value
		}
	}
	return all
}
