package pulls_test

import (
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func TestScripts(t *testing.T) { mcltest.Scripts(t, "testdata/script") }
