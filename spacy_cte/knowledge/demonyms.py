"""Adjectives of nationality, which stand for their place but are not among its aliases."""

from .names import name_key

_PAIRS = """
Afghan Afghanistan, African Africa, Albanian Albania, Algerian Algeria, American United States of
America, Angolan Angola, Argentine Argentina, Argentinian Argentina, Armenian Armenia, Asian Asia,
Australian Australia, Austrian Austria, Azerbaijani Azerbaijan, Bangladeshi Bangladesh, Belarusian
Belarus, Belgian Belgium, Bolivian Bolivia, Bosnian Bosnia and Herzegovina, Brazilian Brazil,
British United Kingdom, Bulgarian Bulgaria, Burmese Myanmar, Cambodian Cambodia, Cameroonian
Cameroon, Canadian Canada, Chilean Chile, Chinese People's Republic of China, Colombian Colombia,
Costa_Rican Costa Rica, Croatian Croatia, Cuban Cuba, Cypriot Cyprus, Czech Czech Republic, Danish
Denmark, Dutch Netherlands, Ecuadorian Ecuador, Egyptian Egypt, Emirati United Arab Emirates,
English England, Estonian Estonia, Ethiopian Ethiopia, European Europe, Filipino Philippines,
Finnish Finland, French France, German Germany, Ghanaian Ghana, Greek Greece, Guatemalan Guatemala,
Haitian Haiti, Honduran Honduras, Hungarian Hungary, Icelandic Iceland, Indian India, Indonesian
Indonesia, Iranian Iran, Iraqi Iraq, Irish Ireland, Israeli Israel, Italian Italy, Jamaican Jamaica,
Japanese Japan, Jordanian Jordan, Kazakh Kazakhstan, Kenyan Kenya, Kuwaiti Kuwait, Latvian Latvia,
Lebanese Lebanon, Libyan Libya, Lithuanian Lithuania, Malaysian Malaysia, Maltese Malta, Mexican
Mexico, Moldovan Moldova, Mongolian Mongolia, Moroccan Morocco, Nepalese Nepal, Nicaraguan
Nicaragua, Nigerian Nigeria, North_American North America, North_Korean North Korea, Norwegian
Norway, Pakistani Pakistan, Paraguayan Paraguay, Peruvian Peru, Philippine Philippines, Polish
Poland, Portuguese Portugal, Puerto_Rican Puerto Rico, Qatari Qatar, Romanian Romania, Russian
Russia, Rwandan Rwanda, Saudi Saudi Arabia, Scottish Scotland, Senegalese Senegal, Serbian Serbia,
Singaporean Singapore, Slovak Slovakia, Slovenian Slovenia, Somali Somalia, South_African South
Africa, South_American South America, South_Korean South Korea, Soviet Soviet Union, Spanish Spain,
Sri_Lankan Sri Lanka, Sudanese Sudan, Swedish Sweden, Swiss Switzerland, Syrian Syria, Taiwanese
Taiwan, Tanzanian Tanzania, Thai Thailand, Tunisian Tunisia, Turkish Turkey, Ugandan Uganda,
Ukrainian Ukraine, Uruguayan Uruguay, Uzbek Uzbekistan, Venezuelan Venezuela, Vietnamese Vietnam,
Welsh Wales, Yemeni Yemen, Yugoslav Yugoslavia, Zambian Zambia, Zimbabwean Zimbabwe
"""

PLACE_OF = {
    name_key(adjective): name_key(place)
    for adjective, place in (pair.split(maxsplit=1) for pair in _PAIRS.split(","))
}
