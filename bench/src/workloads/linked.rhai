fn levy(rate) {
    let tax = this.money * rate;
    this.money -= tax;
    tax
}

fn collect(rate) {
    let taxes = 0.0;
    for at in 0..this.pops.len() { taxes += this.pops[at].levy(rate); }
    taxes
}

fn tick() {
    let rate = this.taxRate;
    let taxes = 0.0;
    for at in 0..this.provinces.len() { taxes += this.provinces[at].collect(rate); }
    this.treasury += taxes;
}
