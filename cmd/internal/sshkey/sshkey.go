// Package sshkey loads the user's SSH key for signing.
package sshkey

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/term"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// codeBadKey means that a file cannot be used as an SSH key.
const codeBadKey = "bad_key"

const maxKeyFile = 64 << 10

// Load returns a signer for the key at path. A public key, or an encrypted one
// that ssh-agent holds, signs through the agent. Otherwise the passphrase comes
// from the terminal, from SSH_ASKPASS, or from a line of stdin.
// It must run in the user's own process.
func Load(path string, stdin io.Reader) (ssh.Signer, error) {
	if path == "" {
		return nil, object.Errorf(object.BadInput, work.CodeUsage, "signing needs an SSH key").
			WithRemedy("add --key ~/.ssh/id_ed25519, or set MCL_KEY; `ssh-keygen -t ed25519` makes a key")
	}
	text, err := read(path)
	if err != nil {
		return nil, err
	}
	if public, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		if signer := fromAgent(public); signer != nil {
			return signer, nil
		}
		return nil, badKey(path, "it is a public key, and ssh-agent does not hold its private half").
			WithRemedy("name the private key's file, or load it with ssh-add")
	}
	signer, err := ssh.ParsePrivateKey(text)
	if locked := new(ssh.PassphraseMissingError); errors.As(err, &locked) {
		return unlock(path, text, locked.PublicKey, stdin)
	} else if err != nil {
		return nil, badKey(path, err.Error()).WithRemedy("name an SSH private key, or the .pub file of one that ssh-agent holds")
	}
	return signer, nil
}

// PublicOf returns the public half of the key at path, with no passphrase. It is "" if [Load] must say what is wrong.
func PublicOf(path string) object.PublicKey {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "" // A pipe can be read only once.
	}
	text, _ := read(path)
	public, _, _, _, _ := ssh.ParseAuthorizedKey(text)
	if signer, err := ssh.ParsePrivateKey(text); err == nil {
		public = signer.PublicKey()
	} else if locked, is := errors.AsType[*ssh.PassphraseMissingError](err); is {
		public = locked.PublicKey
	}
	if public == nil {
		return ""
	}
	return object.KeyOf(public)
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxKeyFile))
	return plaintext.Normalize(text), err
}

func badKey(path, why string) *object.Error {
	return object.Errorf(object.BadInput, codeBadKey, "%s cannot be used as a key: %s", path, why)
}

func unlock(path string, text []byte, public ssh.PublicKey, stdin io.Reader) (ssh.Signer, error) {
	if signer := fromAgent(public); signer != nil {
		return signer, nil
	}
	passphrase, err := askPassphrase("Passphrase for "+path+": ", stdin)
	if err != nil || len(passphrase) == 0 {
		return nil, badKey(path, "it needs a passphrase, and none was given").WithRemedy("run this at a terminal, or load the key with ssh-add")
	}
	signer, err := ssh.ParsePrivateKeyWithPassphrase(text, passphrase)
	if err != nil {
		return nil, badKey(path, "the passphrase is wrong").WithRemedy("try again")
	}
	return signer, nil
}

func askPassphrase(prompt string, stdin io.Reader) ([]byte, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprint(os.Stderr, prompt)
		defer fmt.Fprintln(os.Stderr)
		return term.ReadPassword(int(os.Stdin.Fd()))
	}
	if program := os.Getenv("SSH_ASKPASS"); program != "" {
		answer, err := exec.Command(program, prompt).Output()
		return bytes.TrimRight(answer, "\r\n"), err
	}
	line, _ := bufio.NewReader(stdin).ReadString('\n')
	return []byte(strings.TrimRight(line, "\r\n")), nil
}

// fromAgent returns nil if no agent holds the key. The connection lasts as long as the process.
func fromAgent(public ssh.PublicKey) ssh.Signer {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if public == nil || socket == "" {
		return nil
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil
	}
	signers, _ := agent.NewClient(conn).Signers()
	for _, signer := range signers {
		if bytes.Equal(signer.PublicKey().Marshal(), public.Marshal()) {
			return signer
		}
	}
	_ = conn.Close()
	return nil
}

// ParsePublic reads a .pub file that holds one key.
func ParsePublic(name string, text []byte) (object.PublicKey, error) {
	text = plaintext.Normalize(text)
	if bytes.Contains(text, []byte("PRIVATE KEY")) {
		return "", badKey(name, "it is a private key").WithRemedy("name its .pub file")
	}
	key, _, _, rest, err := ssh.ParseAuthorizedKey(text)
	if err != nil {
		return "", badKey(name, "it holds no SSH public key").WithRemedy("name a .pub file, as ssh-keygen writes it")
	}
	if other, _, _, _, err := ssh.ParseAuthorizedKey(rest); err == nil && !bytes.Equal(other.Marshal(), key.Marshal()) {
		return "", badKey(name, "it holds several keys").WithRemedy("trust them one at a time")
	}
	return object.KeyOf(key), nil
}
