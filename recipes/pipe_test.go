//go:build linux

package recipes

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheEnvironmentMayNotTurnAPipedFileOnOtherResources(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer func() { _ = reader.Close() }()
	_, err = writer.WriteString("env: prod\n")
	require.NoError(t, err)
	require.NoError(t, writer.Close())

	const recipe = "stack: shop-${{ vars.env }}\nproject: demo-project\nvars: {env: dev}\nnodes: []\n"
	_, err = Parse("salmon.yaml", []byte(recipe), Options{
		VarFiles:  []string{fmt.Sprint("/dev/fd/", reader.Fd())},
		LookupEnv: func(name string) (string, bool) { return "dev", name == "SALMON_VAR_ENV" },
	})
	require.ErrorContains(t, err, "SALMON_VAR_ENV is set too")
}
