package govern

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

const personHelp = `It needs a person: it asks at the controlling terminal, and signs with a key that is trusted
here as a human reviewer's. No flag skips the question, and agents cannot call it.`

func init() {
	atTerminal := porcelain.Needs{Terminal: true}
	porcelain.Register(porcelain.Action{
		Name: "accept", Group: porcelain.Govern, Needs: atTerminal, Attributed: true,
		Summary: "Accept evidence as enough, a gap as a risk, or a refutation as a discovery",
		Help: `An acceptance bears on the gate and never on a status. It lapses when the claim or its
statement changes.

` + personHelp,
		Example: `mcl accept prime-odd --as discovery --notes "2 is the exception." --key ~/.ssh/id_ed25519`,
	}, func(ctx context.Context, s *porcelain.Session, in acceptInput) (decided, error) {
		return decide(ctx, s, in.decideInput, object.DecisionType(in.As))
	})
	porcelain.Register(porcelain.Action{
		Name: "unlock", Group: porcelain.Govern, Needs: atTerminal, Attributed: true,
		Summary: "Lift the locks on a claim", Help: personHelp,
		Example: `mcl unlock odd-sum --notes "The paper was revised." --key ~/.ssh/id_ed25519`,
	}, func(ctx context.Context, s *porcelain.Session, in decideInput) (decided, error) {
		return decide(ctx, s, in, object.DecisionUnlock)
	})
}

type decideInput struct {
	Ref   string    `json:"ref" arg:"NAME" help:"the claim"`
	Notes string    `json:"notes" short:"m" help:"your reason (default: it asks)"`
	Key   work.Path `json:"key" help:"your SSH private key, or the .pub of one in ssh-agent (default $MCL_KEY)"`
}

type acceptance string

func (acceptance) Values() []string {
	return []string{string(object.DecisionEvidence), string(object.DecisionRisk), string(object.DecisionDiscovery)}
}

type acceptInput struct {
	decideInput
	As acceptance `json:"as" required:"true" help:"what you accept"`
}

// A console is the controlling terminal, which no pipe or redirection replaces.
type console struct {
	in, out *os.File
	lines   *bufio.Reader
}

func openConsole() (*console, error) {
	input, output := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		input, output = "CONIN$", "CONOUT$"
	}
	in, inErr := os.Open(input)
	out, outErr := os.OpenFile(output, os.O_WRONLY, 0)
	c := &console{in, out, bufio.NewReader(in)}
	if errors.Join(inErr, outErr) != nil {
		c.close()
		return nil, object.Errorf(object.BadInput, "needs_terminal", "this decision needs a person at a terminal, and there is none").
			WithRemedy("ask a reviewer to run it in their own terminal")
	}
	return c, nil
}

func (c *console) close() { _, _ = c.in.Close(), c.out.Close() }

// ask returns "" if the terminal closes or the user interrupts.
func (c *console) ask(ctx context.Context, question string) string {
	_, _ = io.WriteString(c.out, text.Sanitize(question))
	answer := make(chan string, 1)
	go func() {
		line, _ := c.lines.ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}

func decide(ctx context.Context, s *porcelain.Session, in decideInput, kind object.DecisionType) (decided, error) {
	terminal, err := openConsole()
	if err != nil {
		return decided{}, err
	}
	defer terminal.close()
	signer, err := sshkey.Load(cmp.Or(string(in.Key), s.Getenv("MCL_KEY")), terminal.lines)
	if err != nil {
		return decided{}, err
	}
	d, err := porcelain.Call[draft](ctx, s, draftAction, draftInput{in.Ref, kind, object.KeyOf(signer.PublicKey())})
	if err != nil {
		return decided{}, err
	}
	sheet := porcelain.NewPrinter(false)
	for _, line := range d.Sheet {
		sheet.Linef("%s", line)
	}
	_, _ = io.WriteString(terminal.out, sheet.String())
	if d.Decision.Notes = strings.TrimSpace(in.Notes); d.Decision.Notes == "" {
		d.Decision.Notes = terminal.ask(ctx, "Your reason: ")
	}
	what := "accept it as " + string(kind)
	if kind == object.DecisionUnlock {
		what = "unlock it"
	}
	if d.Decision.Notes == "" || terminal.ask(ctx, "To "+what+", as "+d.Decision.Decider+", type "+d.Name+": ") != d.Name {
		return decided{}, object.Errorf(object.No, "not_confirmed", "nothing was decided").WithRemedy("give a reason, then type the claim's name")
	}
	if err := object.Sign(&d.Decision, signer); err != nil {
		return decided{}, err
	}
	return porcelain.Call[decided](ctx, s, recordAction, signed{d.Decision})
}
