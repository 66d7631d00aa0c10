package books

import (
	"crypto/rand"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bojanz/currency"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// Recorded says what became of the rows of a bank's file.
type Recorded struct {
	Added int `json:"added"`
	Known int `json:"known"` // the city had them already
}

// Print says how many rows were new.
func (r *Recorded) Print(out io.Writer) error {
	_, err := fmt.Fprintf(out, "Payouts recorded: %d. Known already: %d.\n", r.Added, r.Known)
	return err
}

// bankRow is one payout of a bank's file, and the path that records it.
type bankRow struct {
	line int
	path string
	body api.PayoutBody
}

// RecordRun records the payouts in the bank's file of a run that the city has forgotten. It may be repeated, since the
// city knows a payout by its reference. It records nothing from a malformed file, and goes on past a row that is refused.
func RecordRun(operator *client.Caller, city string, file io.Reader) (*Recorded, error) {
	rows, err := readBankFile(city, file)
	if err != nil {
		return nil, err
	}
	recorded := new(Recorded)
	var refused []error
	for _, row := range rows {
		err := operator.Do(http.MethodPost, row.path, rand.Text(), row.body, nil)
		switch code := client.CodeOf(err); {
		case err == nil:
			recorded.Added++
		case code == refusal.DuplicateReference:
			recorded.Known++
		case code == refusal.NotFound:
			refused = append(refused, fmt.Errorf("line %d: %w; add them again, and repeat this command", row.line, err))
		default:
			return recorded, fmt.Errorf("line %d: %w", row.line, err)
		}
	}
	return recorded, errors.Join(refused...)
}

func readBankFile(city string, file io.Reader) (rows []bankRow, err error) {
	lines, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return nil, errors.New("the file is empty")
	}
	header := lines[0]
	header[0] = strings.TrimPrefix(header[0], "\uFEFF")
	for _, name := range []string{"id", "kind", "amount", "currency", "reference"} {
		if !slices.Contains(header, name) {
			return nil, fmt.Errorf("it has no column %q, so it is not the file of a payout run", name)
		}
	}
	for i, cells := range lines[1:] {
		row, err := readBankRow(city, func(name string) string { return cells[slices.Index(header, name)] })
		row.line = i + 2
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.line, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func readBankRow(city string, cell func(column string) string) (bankRow, error) {
	id, kind := cell("id"), cell("kind")
	if !strings.HasPrefix(id, city+".") {
		return bankRow{}, fmt.Errorf("id: %q is not of the city %s", id, city)
	}
	if kind != "restaurant" && kind != "courier" {
		return bankRow{}, fmt.Errorf("kind: must be restaurant or courier, not %q", kind)
	}
	written, err := currency.NewAmount(cell("amount"), cell("currency"))
	if err != nil {
		return bankRow{}, fmt.Errorf("amount: %w", err)
	}
	amount, err := written.Int64()
	if err != nil || amount <= 0 || !written.Equal(written.Round()) {
		return bankRow{}, fmt.Errorf("amount: %s cannot have been paid out", written)
	}
	// What the payee had earned may have been lost too, so the payout can be more than their balance.
	body := api.PayoutBody{Amount: amount, Reference: cell("reference"), Advance: true}
	return bankRow{path: "/" + kind + "s/" + url.PathEscape(id) + "/payouts", body: body}, nil
}
