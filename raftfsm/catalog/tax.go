package catalog

// MaxTaxRate is 100%, in parts per million.
const MaxTaxRate = 1_000_000

// DifferentTaxRates is the format of the complaint about an item's parts per million and basis points.
const DifferentTaxRates = "%d is not the same rate as taxBasisPoints, which is %d; give only one of them"

const partsPerBasisPoint = 100

// TaxRate is the item's rate, in parts per million.
func (i *Item) TaxRate() int64 { return i.TaxBasisPoints*partsPerBasisPoint + i.TaxPartsPerMillion }

// TaxRatesAgree tells whether the item's two fields state the same rate.
func (i *Item) TaxRatesAgree() bool {
	return i.TaxBasisPoints*partsPerBasisPoint == i.TaxPartsPerMillion
}

// WithOneTaxRate returns the item as a menu stores it. The rate is in basis points wherever they can express it,
// so that programs which know only that field keep working, and so that equal menus are stored alike.
// An item whose two rates are out of range or differ is left as it is, for CheckItems to refuse.
func (i Item) WithOneTaxRate() Item {
	rate := i.TaxPartsPerMillion
	basisPoints := rate / partsPerBasisPoint
	isWhole := rate > 0 && rate <= MaxTaxRate && rate%partsPerBasisPoint == 0
	if isWhole && (i.TaxBasisPoints == 0 || i.TaxBasisPoints == basisPoints) {
		i.TaxBasisPoints = basisPoints
		i.TaxPartsPerMillion = 0
	}
	return i
}
