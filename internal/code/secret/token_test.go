package secret

import "testing"

func TestWordsAfterAPrefixAreNoToken(t *testing.T) {
	for _, line := range []string{
		"using SG" + ".Platform.Infrastructure.Persistence.Repositories.Invoicing.Queries2;",
		"name: xapp" + "-kpimon-deployment-v2",
		"xoxb" + "-REPLACE-WITH-BOT-KEY-HERE",
	} {
		if got := Mask(line); got != line {
			t.Errorf("%q is masked as %q", line, got)
		}
	}
}
