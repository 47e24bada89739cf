package decisions

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

func TestNothingIsSignedWithoutAReasonAndTheName(t *testing.T) {
	key, _ := NewKey(t)
	body := Must(object.Encode(&object.Claim{Text: "One."}))
	draft := Draft{Name: "c", Decision: object.Decision{
		Type: object.DecisionRisk, Claim: object.NewEntityID(), ClaimBody: object.Mention{CID: body.CID}, Number: 1, Decider: "bob",
	}}
	for typed, signs := range map[string]bool{"No time.\r\nc\r\n": true, "No time.\nd\n": false, "\nc\n": false, "": false} {
		console := &Console{out: Must(os.Create(filepath.Join(t.TempDir(), "screen"))), Lines: bufio.NewReader(strings.NewReader(typed))}
		decision, err := console.Confirm(t.Context(), draft, "the sheet\n", "", key)
		console.Close()
		if !signs {
			Refused(t, codeNotConfirmed, err)
		} else if signer, bad := object.Signer(&decision); err != nil || bad != nil || decision.Notes != "No time." {
			t.Errorf("%+v by %v: %v, %v", decision, signer, err, bad)
		}
	}
}
