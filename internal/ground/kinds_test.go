package ground_test

import (
	"testing"

	"github.com/redraft-go/redraft/internal/ground"
)

func TestScaleWords(t *testing.T) {
	check(t, hasNumber, []search{
		{"本月共售出1.2万台。", "12000", "1.2|1200|120000|10000"},
		{"売上は3億円、利益は４千万円、約 5 萬人", "300000000|40000000|50000", "3|4|4000|30000000"},
		{"1億2,000万円と3万5000円と2万5千円", "120000000|35000|25000", "100000000|20000000|30000|5000|20000"},
		{"1.5万亿元, -2亿", "1.5e12|-2e8", "15000|2e8"},
		{"1억 2천만 원, 3만 5000원", "120000000|35000", "100000000|2000|30000"},
		{"10만 20만, 10万 20万, 3万-5万", "100000|200000|30000|50000", "100020|300000|80000"},
		{"三万五千元、二十五人、一百零五", "35000|25|105", "30000|5000|20|100"},
		{"3万5", "30000", "30005|35000"},
		{"万一、一般に十分、千万不要、三点五万、数十万", "", "1|10|10000|10001|10000000|50000|100000"},
		{"3千克, 제7조, 8\n万里", "3|7|8", "80000"},
		{"2,5 Mio. €, 3 milliards, 4 млн, $6 bn", "2500000|3e9|4e6|6e9|2.5", "2500|3e6|6e6"},
		{"Rs 5 lakh, 1.2 crore, 3 hundred thousand, 4bn", "500000|12000000|300000|4e9", "4|300|5000000"},
		{"予算は2兆円、4천원", "2e12|4000", "2|4"},
		{"5 लाख, 2 करोड़, 3 مليون, 4 juta, 6 triệu, 7 миллионов, 8 हज़ार", "5e5|2e7|3e6|4e6|6e6|7e6|8000", "5e6|3e9"},
		{"5. Million Dollar Baby, 7 millionaires", "5|7", "5000000|7000000"},
	})
}

func TestASignAfterTheAmount(t *testing.T) {
	check(t, hasNumber, []search{
		{"Returned    1,234.50-\nCarriage    18.00", "-1234.5|1234.5|18", "-18"},
		{"Rabatt 1.234,50- EUR, $5-, 2.50−", "-1234.5|-5|-2.5", ""},
		{"Refund\t500-\t7.25-   18.00", "-500|-7.25", "-18"},
		{"10.00-12.00, 13.00- 14.00, 15.00 - 16.00, 17.00--", "", "-10|-13|-15|-17|-12"},
		{"a 3-\nyear term, a 4.5-\ninch nail, 1.25- and 2.25-inch", "", "-3|-4.5|-1.25|-2.25"},
		{"Steps\n1- Open\n2-\nShut, Rs. 500/-, 12,- €", "", "-1|-2|-500|-12"},
		{"Fee    45.00 DR\nInterest    3.10 CR", "-45|45|3.1", "-3.1"},
		{"45.00 EUR DR\n6.00 € DR\n12 Oak Dr\n3.00 EUR Dr Lee", "-45|-6", "-12|-3"},
		{"£7.50Dr, or 500 DR on Friday", "-7.5|-500", ""},
		{"45.00 Dr Lee, 12 Dr. Ruiz, 9.50 DR PEPPER, 8.00 drinks, 6.00\nDR, at 3 dr lee", "", "-3|-45|-12|-9.5|-8|-6"},
	})
}

func TestATriangleForAMinus(t *testing.T) {
	check(t, hasNumber, []search{
		{"損失△500、▲1,200円、△ 3億円、△¥70、△１．５％", "-500|500|-1200|-3e8|-70|-1.5", "-50|-200|-3"},
		{"△印 500, 600△, △\n700, ▲ 3 tips, ○800, △10 20", "-10", "-500|-600|-700|-3|-800|-20"},
	})
}

func TestBrokenWords(t *testing.T) {
	check(t, hasString, []search{
		{"by Harbour Mainte-\nnance Limited", "Harbour Maintenance Limited|maintenance", "Harbour Maintenance Ltd|Maintenanc"},
		{"MAINTE‐ \r\n  NANCE, hy\u00ad\nphen", "maintenance|hyphen", ""},
		{"a well-\nknown mainte-\nnance firm", "well-known|well known|known|a well-known maintenance firm", "a well-known firm"},
		{`{"page":"mainte-\nnance"}`, "maintenance", ""},
		{"on 5 Sep-\ntember 2025", "2025-09-05", ""},
		{"re-sign, co- op, the-\n\nrapist, now\nhere, no -\nthing", "", "resign|coop|therapist|nowhere|nothing"},
		{"grade B-\nand pages 10-\n20 of Saint-\nDenis", "B-|Saint-Denis", "band|1020|SaintDenis"},
	})
}

func TestLigatures(t *testing.T) {
	check(t, hasString, []search{
		{"The oﬃce, Œuvre, Ĳssel, ﺳﻼﻡ", "office|oeuvre|IJssel|سلام", "ofice|ouvre"},
		{"مُحَمَّد عَلِي، أحمـــد، שָׁלוֹם", "محمد علي|مُحَمَّد|أحمد|שלום", "محمود|حمد|שלם"},
		{"coeur 10²", "cœur", "102"},
	})
}

func TestHTML(t *testing.T) {
	check(t, hasString, []search{
		{`<p>Sold by <b>Alder</b> <a href="x?a>b">Lane</a> Bakery</p>`, "Alder Lane Bakery", "Alder Bakery|AlderLane"},
		{"<SPAN>A</SPAN>l<!-- -->der<br/>Lane", "Alder Lane", "AlderLane"},
		{"Caf&eacute; Smith&nbsp;&amp; O&#39;Neil, &lt;b&gt;", "Café Smith & O'Neil", "Smith O'Neil"},
		{`<img alt="Quill Stationers"> Ann <ann@x.com>`, "Quill Stationers|ann@x.com", ""},
		{"<b>5</b><sup>th</sup> March <i>2025</i>: $<b>1,234</b>.50, <i>2</i> million", "2025-03-05|1234.50|2000000", ""},
		{"<td>12</td><td>345</td><li>New</li><li>York</li>", "12|345", "12345|New York|NewYork"},
		{"10<sup>2</sup>, <span>12</span><span>99</span>, Oslo <del>Rome</del> Bern", "", "102|1299|Oslo Bern"},
		{"up <not> down, x < y and z > w", "", "up down|x w"},
		{`{"a":"\u003cb\u003eAlder\u003c/b\u003e Lane \u0026amp; Co","b":"Ann <b","c":"x> Lee"}`, "Alder Lane & Co", "Ann Lee"},
	})
}

func hasQuote(s *ground.Source, passage string) bool {
	_, found := s.FindQuote(passage)
	return found
}

func TestAQuotesTypography(t *testing.T) {
	check(t, hasQuote, []search{
		{"Le navire «Mouette» part.", `Le navire "Mouette" part|navire “Mouette”`, `navire Mouette part|navire "mouette"`},
		{"Il dit «\u202fnon\u202f» puis ‹oui›.", `Il dit "non" puis 'oui'`, `Il dit "oui"`},
		{`Er sagte »nein« und "ja".`, `sagte "nein" und « ja »`, ""},
		{"The oﬃce ﬁles 10² in a cafe\u0301.", "The office files|a café", "The of|ice files|files 102|a cafe"},
		{"a well-\nknown mainte-\nnance firm in Saint-\nDenis", "a well-known maintenance firm in Saint-Denis", "well known|SaintDenis"},
		{"It is non-\nrefundable by law, pre- and post-war.", "non-refundable by law|and post-war", "refundable by law"},
		{"<p>It is <em>not</em> <b> il</b>legal &amp; free.</p><p>Go.</p>", "It is not illegal & free.", "It is illegal|free. Go."},
	})
}

func TestEras(t *testing.T) {
	check(t, hasString, []search{
		{"発行日：令和7年3月5日", "2025-03-05", "2007-03-05|2026-03-05|1995-03-05"},
		{"契約日：平成 28 年 6 月 9 日", "2016-06-09", "2028-06-09|1928-06-09"},
		{"令和元年五月一日、昭和六十年十二月二十五日", "2019-05-01|1985-12-25", "1985-12-20|1985-02-25"},
		{"中華民國114年3月5日", "2025-03-05", "2014-03-05"},
		{"日付 R7.3.5、H28/06/09、令和6.1.2", "2025-03-05|2016-06-09|2024-01-02", "2028-06-09|2009-06-28"},
		{"二〇二五年三月五日", "2025-03-05", "2005-03-05|1925-03-05"},
		{"release R7.3.5, 版 R6.1.2.4", "", "2025-03-05|2024-01-02"},
		{"05/03/2568", "2025-03-05", "2068-03-05"},
		{"25年3月5日、令和7年2月30日", "2025-03-05", "2025-02-30|2025-03-02"},
	})
}

func TestShortYears(t *testing.T) {
	var searches []search
	for _, text := range []string{
		"Date: 05 Mar 25\nTotal: 80.00", "5 March 25", "due 5 Mar. 25, or later", "05 Mar 25 Coffee 3.50", "5 Mar 25 10:30",
		"5 Mar 25 $80", "on 5 Mar 25 at noon", "Mar 5, 25\nTotal", "5. März 25",
	} {
		searches = append(searches, search{text, "2025-03-05", "2005-03-25|2024-03-05"})
	}
	for _, text := range []string{
		"5 Mar 25 people came", "On 5 March 25 Americans came", "5 March, 25 came", "5 Mar 25.00", "5 Mar 25%", "5 Mar 25 €", "5 Mar 25:10",
		"5 Mar 25 Apr", "5 Mar\n25", "5 Mar   25", "5 Mar 25-year", "5 March 25th", "March 5, 25 and 30", "Room 5 March 25, 2024", "5 Mar-25 Apr 2024",
	} {
		searches = append(searches, search{text, "", "2025-03-05"})
	}
	check(t, hasString, searches)
}

func TestRangesOfDates(t *testing.T) {
	var searches []search
	for _, text := range []string{
		"3rd - 5th March 2025", "3 – 5 Mar 2025", "from the 3rd to the 5th of March, 2025", "Monday 3 to Wednesday 5 March 2025",
		"between 3 and 5 March 2025", "3 March—5 March 2025", "March 3 through 5, 2025", "March 3rd - 5th, 2025", "Mar 3 - Mar 5, 2025",
		"vom 3. bis 5. März 2025", "du 3 au 5 mars 2025", "del 3 al 5 de marzo de 2025", "3.–5.3.2025", "03.03.-05.03.2025", "3-5/3/2025",
		"3/3 - 3/5/2025", "2025年3月3日(月)～5日", "令和7年3月3日から3月5日まで", "2025년 3월 3일~5일",
	} {
		searches = append(searches, search{"It runs " + text + ".", "2025-03-03|2025-03-05", "2025-03-04|2024-03-03|2025-02-03"})
	}
	check(t, hasString, append(searches, []search{
		{"28 February - 3 March 2025", "2025-02-28|2025-03-03", "2025-03-28|2025-02-03"},
		{"February 28 to March 3, 2025", "2025-02-28|2025-03-03", "2025-03-28|2025-02-03"},
		{"30 Dec - 2 Jan 2026", "2025-12-30|2026-01-02", "2026-12-30"},
		{"2025年12月30日～1月2日", "2025-12-30|2026-01-02", "2025-01-02"},
		{"3 March 2024 - 5 March 2025, 1 Apr 24 - 30 Apr 25", "2024-03-03|2024-04-01", "2025-03-03|2025-04-24|2025-04-01"},
		{"Page 2 - 14 March 2025, 10:12 - 15 March 2025, $3 - 16 March 2025", "", "2025-03-02|2025-03-12|2025-03-03"},
		{"size 4\n- 14 March 2025, 20 - 15 March 2025, 6, 16 March 2025", "", "2025-03-04|2025-03-20|2025-03-06"},
		{"Total 12.05 - 14.06.2025", "", "2025-05-12"},
	}...))
}

func TestCodesInGroups(t *testing.T) {
	check(t, hasString, []search{
		{"IBAN GB82 WEST 1234 5698 7654 32 within 30 days", "GB82WEST12345698765432|gb82-west-1234-5698-7654-32",
			"GB82WEST12345698765433|GB82WEST123456987654|12345698765432|GB82WEST12345698765432within|GB82WEST1234569876543"},
		{"2025 DE89 3704 0044 0532 0130 00 100 EUR", "DE89370400440532013000", "DE89370400440532013000100"},
		{"FR14\u00a02004\u00a01010\u00a00505\u00a00001\u00a03M02\u00a0606", "FR1420041010050500013M02606", ""},
		{"GB82 WEST 1234 5698 7654 32", "GB82 WEST 1234", "GB82WEST|GB82WEST1234"},
		{"MT84 MALT 0110 0001 2345 MTLC AST0 01S, BE68 5390 0754 7034 2025, DE89 3704 0044\n0532 0130 00",
			"MT84MALT011000012345MTLCAST001S|BE68539007547034|DE89370400440532013000", "DE893704004405320130"},
		{"NI QQ 12 34 56 C", "QQ123456C", "QQ123456D"},
		{"GB82WEST12345698765432", "GB82 WEST 1234 5698 7654 32", "GB82 WEST 1234 5698 7654"},
		{"card 4111 1111 1111 1234 12/27", "4111111111111234", "411111111111|111111111234|411111111111123412"},
		{"+44 20 7946 0958, (555) 123-4567, 07700 900123", "+442079460958|442079460958|5551234567|07700900123", "+5551234567|2079460958"},
		{"VAT DE 123 456 789, code 12-34-56, ISBN 978-3-16-148410-0", "DE123456789|123456|9783161484100", "FR123456789|978316148410"},
		{"550e8400-e29b-41d4-a716-446655440000", "550e8400e29b41d4a716446655440000", ""},
		{"rooms 10 20 30, in 2020-2021, sums 1200 3400, 1.50 2.50 3.50", "", "102030|20202021|12003400|150250350"},
		{"1111\n2222\n3333, 4444  5555  6666, 7777, 8888, 9999 at 192.168.10.10", "", "111122223333|444455556666|777788889999|1921681010"},
		{"12 345 678 901,50 at 10:30 1234 5678 9012", "123456789012", "12345678|30123456789012"},
		{"CPF 123.456.789-09, 012.345.678-90.", "12345678909|01234567890", "12345678908|2345678909|45678909"},
		{"CNPJ 12.345.678/0001-95, RUT 7.654.321-K", "12345678000195|7654321K", "123456780001|000195000"},
		{"CHE-123.456.789, 756.1234.5678.97, 555.123.4567", "CHE123456789|7561234567897|5551234567", "CHE123456|75612345678"},
		{"12345678909", "123.456.789-09", "123.456.789-08"},
		{"1.000.000-2.000.000, 123.456.789,09, 192.168.100.200-10, 2025.03.14", "", "10000002|12345678909|19216810020010|16810020010|20250314"},
		{"a sum of 123,456 to the rapist", "", "12-34-56|therapist"},
	})
	check(t, hasNumber, []search{{"10 20 30 40", "10|40", "10203040"}})
}
