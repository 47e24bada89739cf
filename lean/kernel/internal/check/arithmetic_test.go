package check

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
)

// Under other names the operations are only unfolded, which must give what compute does.
func TestArithmeticAgreesWithTheDefinitions(t *testing.T) {
	text := "use prelude\n" + readFile(t, "testdata/arithmetic.use")
	for op := opAdd; op < operations; op++ {
		for i := range int64(25) {
			x, y := big.NewInt([]int64{0, 1, 2, 3, 6}[i/5]), big.NewInt(i%5)
			typ, want := "Nat", fmt.Sprint(compute(op, new(big.Int), x, y))
			if op >= opBeq {
				typ, want = "Bool", fmt.Sprint("Bool.", x.Cmp(y) == 0 || op == opBle && x.Cmp(y) < 0)
			}
			text += fmt.Sprintf("equal : %s | %s %d %d == %s\n", typ, operationNames[op], x, y, want)
		}
	}
	parseScript(t, text).run(t, Limits{})
	for _, name := range operationNames[opAdd:] {
		text = strings.ReplaceAll(text, name, "Slow"+name)
	}
	parseScript(t, text).run(t, Limits{})
}
