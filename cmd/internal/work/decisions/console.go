package decisions

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
)

// A Console is the controlling terminal, which no pipe or redirection replaces.
type Console struct {
	in, out *os.File
	Lines   *bufio.Reader
}

// OpenConsole fails if no person can be asked.
func OpenConsole() (*Console, error) {
	input, output := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		input, output = "CONIN$", "CONOUT$"
	}
	in, inErr := os.Open(input)
	out, outErr := os.OpenFile(output, os.O_WRONLY, 0)
	c := &Console{in, out, bufio.NewReader(in)}
	if errors.Join(inErr, outErr) != nil {
		c.Close()
		return nil, object.Errorf(object.BadInput, codeNeedsTerminal, "this decision needs a person at a terminal, and there is none").
			WithRemedy("ask a reviewer to run it in their own terminal")
	}
	return c, nil
}

// Close releases the terminal.
func (c *Console) Close() { _, _ = c.in.Close(), c.out.Close() }

// ask returns "" if the terminal closes or the user interrupts.
func (c *Console) ask(ctx context.Context, question string) string {
	_, _ = io.WriteString(c.out, text.Sanitize(question))
	answer := make(chan string, 1)
	go func() {
		line, _ := c.Lines.ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}

// Confirm shows a draft's sheet, asks for the reason if none is given, and signs once the person has typed the claim's name.
func (c *Console) Confirm(ctx context.Context, d Draft, sheet, reason string, signer ssh.Signer) (object.Decision, error) {
	_, _ = io.WriteString(c.out, sheet)
	if d.Decision.Notes = strings.TrimSpace(reason); d.Decision.Notes == "" {
		d.Decision.Notes = c.ask(ctx, "Your reason: ")
	}
	what := "accept it as " + string(d.Decision.Type)
	if d.Decision.Type == object.DecisionUnlock {
		what = "unlock it"
	}
	if d.Decision.Notes == "" || c.ask(ctx, "To "+what+", as "+d.Decision.Decider+", type "+d.Name+": ") != d.Name {
		return object.Decision{}, object.Errorf(object.No, codeNotConfirmed, "nothing was decided").WithRemedy("give a reason, then type the claim's name")
	}
	err := object.Sign(&d.Decision, signer)
	return d.Decision, err
}
