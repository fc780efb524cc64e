// Command gainsay has a second model review a coding agent's work, and holds
// the agent at a gate until every blocking finding is closed.
package main

import (
	"os"

	"gainsay/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
