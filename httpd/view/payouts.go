package view

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/raftfsm/state"
)

// Balance shows what one payee is owed.
func Balance(payee state.Payee) api.Balance {
	return api.Balance{ID: payee.Party.ID, Kind: payee.Party.Role.String(), Name: payee.Name, Amount: payee.Owed}
}

// BalancesCSV formats balances for a spreadsheet, in major units of the currency.
func BalancesCSV(balances []api.Balance, currency string) ([]byte, error) {
	rows := [][]string{{"id", "kind", "name", "amount", "currency"}}
	for _, b := range balances {
		rows = append(rows, []string{b.ID, b.Kind, asText(b.Name), majorUnits(b.Amount, currency), currency})
	}
	return forSpreadsheet(rows)
}

// PayoutRun shows a run without its payouts.
func PayoutRun(run *state.PayoutRun, currency string) api.PayoutRun {
	return api.PayoutRun{
		RunID:          strconv.FormatUint(run.ID, 10),
		StartedBy:      run.By.String(),
		StartedAt:      run.StartedAt,
		FinishedAt:     run.FinishedAt,
		Currency:       currency,
		Total:          run.Total,
		Count:          run.Payouts,
		WithoutAccount: run.WithoutAccount,
	}
}

// RunPayout shows one payout of a run, with the bank account that its payee had then.
func (v Viewer) RunPayout(payout *state.RunPayout) api.RunPayout {
	shown := api.RunPayout{
		ID:        payout.Party.ID,
		Kind:      payout.Party.Role.String(),
		Name:      payout.Name,
		Amount:    payout.Amount,
		Reference: payout.Reference,
	}
	if account := v.State.BankAccount(payout.Party, payout.Account); account != nil {
		shown.BankAccount = new(BankAccount(account))
	}
	return shown
}

// BankAccount shows a payee's bank details, which are for operators alone.
func BankAccount(account *state.BankAccount) api.BankAccount {
	return api.BankAccount{Holder: account.Holder, Account: account.Number, BankCode: account.BankCode}
}

// PayoutsCSV formats a run's payouts for a bank. Unlike the files for spreadsheets, it has no byte order mark.
func PayoutsCSV(payouts []api.RunPayout, currency string) ([]byte, error) {
	rows := [][]string{{"id", "kind", "name", "account", "bankCode", "amount", "currency", "reference"}}
	for _, p := range payouts {
		to := api.BankAccount{Holder: p.Name}
		if p.BankAccount != nil {
			to = *p.BankAccount
		}
		amount := majorUnits(p.Amount, currency)
		rows = append(rows, []string{p.ID, p.Kind, withoutFormula(to.Holder), to.Account, to.BankCode, amount, currency, p.Reference})
	}
	return appendCSV(nil, rows)
}
